#include "store/state_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

#include <thread>
#include "base/atomic_file.hpp"
#include "store/json_input.hpp"

namespace rdmakit {
namespace {

bool is_missing(const std::string& path) {
  return ::access(path.c_str(), F_OK) != 0 && errno == ENOENT;
}

/// As mktemp, touch or echo leave a file.
bool is_blank(const InputFile& file) {
  return file.text.find_first_not_of(" \t\r\n") == std::string::npos;
}

}  // namespace

StateFile::StateFile(std::string path, std::string kind, unsigned version, size_t size_limit, Use use,
                     Seconds patience)
    : path_(std::move(path)), kind_(std::move(kind)), version_(version), size_limit_(size_limit), use_(use) {
  struct stat status {};
  if (path_ == "-" || (::stat(path_.c_str(), &status) == 0 && !S_ISREG(status.st_mode))) {
    throw UsageError("the state file {} is not a regular file", path_);
  }
  if (use == Use::peek) return;
  if (use != Use::follow && is_missing(path_))
    throw UsageError("there is no state at {}; 'check --state' writes it", path_);
  if (use == Use::look) return;
  // The state itself is replaced by rename, so the lock needs a file that stays.
  const std::string lock_path = path_ + ".lock";
  // Somebody else's file must not even get a lock beside it.
  if (is_missing(lock_path) && !is_missing(path_)) refuse_if_foreign(read());
  lock_ = Fd(::open(lock_path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0644));
  if (!lock_) throw Failure("cannot create {}: {}", lock_path, errno_text(errno));
  const SteadyTime start = SteadyClock::now();
  while (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw Failure("cannot lock {}: {}", lock_path, errno_text(errno));
    if (SteadyClock::now() - start >= patience)
      throw Failure("another run is using {}; wait for it to end, or give each job its own state file",
                    path_);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

bool StateFile::load(const std::function<void(const InputFile&)>& parse, const Warn& warn) const {
  if (is_missing(path_) || (use_ == Use::peek && ::access(path_.c_str(), R_OK) != 0)) return false;
  const InputFile file = read();
  if (is_blank(file) && use_ == Use::follow) {
    warn(fmt::format("{} is empty; starting afresh", path_));
    return false;
  }
  refuse_if_foreign(file);
  try {
    parse(file);
    return true;
  } catch (const UsageError& error) {
    if (use_ == Use::peek) return false;
    if (use_ != Use::follow) throw;
    warn(fmt::format("the state is corrupt ({}); it was set aside as {}, and this run starts afresh",
                     error.what(), set_aside(path_)));
    return false;
  }
}

void StateFile::save(const std::function<void(JsonWriter&)>& write_members) const {
  AtomicFile file(path_, AtomicFile::Durability::durable);
  JsonWriter json(file.sink());
  json.object([&] {
    json.member("state", kind_);
    json.member("version", version_);
    write_members(json);
  });
  file.sink().write('\n');
  file.commit();
}

void StateFile::refuse_if_foreign(const InputFile& file) const {
  const bool ends_before_kind = fmt::format(R"({{"state": "{}")", kind_).starts_with(file.text);
  if (ends_before_kind || is_blank(file)) return;

  const Json head = peek_members(file, {"state", "version"});
  const Json* kind = optional_member(head, "state");
  const Json* version = optional_member(head, "version");
  const bool has_kind = kind != nullptr && kind->is_string();
  const bool has_version = version != nullptr && version->is_number_unsigned();
  if (has_kind && as_text(*kind, "state") == kind_) {
    if (!has_version || version->get<uint64_t>() <= version_) return;
    throw UsageError("{} has state version {}, and this release reads up to {}; upgrade, or use another file",
                     path_, version->get<uint64_t>(), version_);
  }
  if (has_kind && has_version) {
    throw UsageError("{} holds the state of \"{:.60}\", not of {}; give each its own file", path_,
                     as_text(*kind, "state"), kind_);
  }
  if (!peek_members(file, {"schema"}).empty()) {
    throw UsageError("{} is a report or snapshot, not a state file; give --state a file of its own", path_);
  }
  throw UsageError("{} is not a state file of {}, so it was left alone; give --state a file of its own",
                   path_, kind_);
}

}  // namespace rdmakit
