#include "base/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <tuple>

#include "base/clock.hpp"
#include "base/error.hpp"

namespace rdmakit {
namespace {

constexpr mode_t permission_bits = 0777;
constexpr mode_t new_file_mode = 0666;  // Less the umask.

/// Does not end in .prom, so that the textfile collector never reads it.
std::string temporary_name(const std::string& target) {
  return fmt::format("{}.{}-{:x}.tmp", target, getpid(), SteadyClock::now().time_since_epoch().count());
}

}  // namespace

AtomicFile::AtomicFile(std::string path, Durability durability)
    : path_(std::move(path)), durability_(durability) {
  struct stat status {};
  const bool exists = ::stat(path_.c_str(), &status) == 0;
  if (path_ == "/dev/stdout") {
    fd_ = Fd(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (exists && !S_ISREG(status.st_mode)) {
    fd_ = Fd(::openat(AT_FDCWD, path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    open_temporary(exists ? status.st_mode & permission_bits : new_file_mode);
  }
  if (!fd_) fail();
  sink_ = Sink(fd_.get(), path_);
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::open_temporary(mode_t mode) {
  std::error_code error;
  const auto resolved = std::filesystem::weakly_canonical(path_, error);
  target_ = error ? path_ : resolved.string();
  // A file without a name leaves nothing behind when the process is killed. Naming it needs /proc.
  if (::access("/proc/self/fd", X_OK) == 0) {
    const auto directory = std::filesystem::path(target_).parent_path() / ".";
    fd_ = Fd(::openat(AT_FDCWD, directory.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    if (fd_) return;
  }
  std::string name = temporary_name(target_);
  fd_ = Fd(::openat(AT_FDCWD, name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
  if (fd_) temporary_ = std::move(name);
}

void AtomicFile::commit() {
  sink_.flush();
  if (target_.empty()) return;
  struct stat replaced {};
  const bool replaces = ::stat(target_.c_str(), &replaced) == 0;
  if (replaces && ::fchmod(fd_.get(), replaced.st_mode & permission_bits) != 0) fail();
  if (durability_ == Durability::durable && ::fsync(fd_.get()) != 0) fail();
  if (temporary_.empty()) {
    std::string name = temporary_name(target_);
    const std::string handle = fmt::format("/proc/self/fd/{}", fd_.get());
    if (::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    temporary_ = std::move(name);
  }
  // A mode means little under another owner. Only root can give a file away, so others keep at most its
  // group.
  if (replaces && ::fchown(fd_.get(), replaced.st_uid, replaced.st_gid) != 0)
    std::ignore = ::fchown(fd_.get(), static_cast<uid_t>(-1), replaced.st_gid);
  if (::close(fd_.release()) != 0 || ::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void AtomicFile::fail() const {
  throw Failure("cannot write {}: {}", path_, errno_text(errno));
}

std::string set_aside(const std::string& path, std::initializer_list<const char*> suffixes) {
  std::string aside = path + ".corrupt";
  for (int n = 2; ::access(aside.c_str(), F_OK) == 0; ++n) aside = fmt::format("{}.corrupt.{}", path, n);
  // These go first, so that a kill cannot leave them to a new file.
  for (const char* suffix : suffixes) {
    if (::rename((path + suffix).c_str(), (aside + suffix).c_str()) != 0 && errno != ENOENT)
      throw Failure("cannot move {}{} aside: {}", path, suffix, errno_text(errno));
  }
  if (::rename(path.c_str(), aside.c_str()) != 0)
    throw Failure("cannot move {} aside: {}", path, errno_text(errno));
  return aside;
}

}  // namespace rdmakit
