#include "store/state_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <optional>

#include "base/atomic_file.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

/// A member near the start of the text, found without parsing: the rest may be damaged, or in a format
/// that this release cannot read.
std::optional<std::string_view> head_member(std::string_view text, std::string_view name) {
  text = text.substr(0, 128);
  const size_t colon = text.find(':', text.find(fmt::format("\"{}\"", name)));
  const size_t end = text.find_first_of(",}", colon);
  if (end == std::string_view::npos) return std::nullopt;
  return trim(text.substr(colon + 1, end - colon - 1));
}

}  // namespace

StateFile::StateFile(std::string path, std::string kind, unsigned version)
    : path_(std::move(path)), kind_(std::move(kind)), version_(version) {
  struct stat status {};
  if (path_ == "-" || (::stat(path_.c_str(), &status) == 0 && !S_ISREG(status.st_mode))) {
    throw UsageError("the state file {} is not a regular file", path_);
  }
  // The state itself is replaced by rename, so the lock needs a file that stays.
  const std::string lock_path = path_ + ".lock";
  lock_ = Fd(::open(lock_path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0644));
  if (!lock_) throw Failure("cannot create {}: {}", lock_path, errno_text(errno));
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) throw Failure("cannot lock {}: {}", lock_path, errno_text(errno));
  throw Failure("another run is using {}; wait for it to end, or give each job its own state file", path_);
}

bool StateFile::load(const std::function<void(const InputFile&)>& parse, const Warn& warn) const {
  if (::access(path_.c_str(), F_OK) != 0 && errno == ENOENT) return false;
  const InputFile file = read_text_file(path_, size_limit);
  if (trim(file.text).empty()) {
    warn(fmt::format("{} is empty; starting afresh", path_));
    return false;
  }
  refuse_if_foreign(file.text);
  try {
    if (!head_member(file.text, "state"))
      throw UsageError("{}:1: it does not start like a state file", path_);
    parse(file);
    return true;
  } catch (const UsageError& error) {
    warn(fmt::format("the state is corrupt ({}); it was set aside as {}, and this run starts afresh",
                     error.what(), set_aside()));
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

void StateFile::refuse_if_foreign(std::string_view text) const {
  const auto kind = head_member(text, "state");
  if (!kind && head_member(text, "schema")) {
    throw UsageError("{} is a report or snapshot, not a state file; give --state a file of its own", path_);
  }
  const auto version = parse_integer(head_member(text, "version").value_or(""));
  if (!kind || !version) return;
  if (*kind != fmt::format("\"{}\"", kind_)) {
    throw UsageError("{} holds the state of {}, not of {}; give each its own file", path_, *kind, kind_);
  }
  if (*version > version_) {
    throw UsageError("{} has state version {}, and this release reads up to {}; upgrade, or use another file",
                     path_, *version, version_);
  }
}

/// Never overwrites a file that was set aside earlier.
std::string StateFile::set_aside() const {
  std::string aside = path_ + ".corrupt";
  for (int n = 2; ::access(aside.c_str(), F_OK) == 0; ++n) aside = fmt::format("{}.corrupt.{}", path_, n);
  if (::rename(path_.c_str(), aside.c_str()) != 0)
    throw Failure("cannot move {} aside: {}", path_, errno_text(errno));
  return aside;
}

}  // namespace rdmakit
