#include "source/host/kept_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>

namespace rdmakit {
namespace {

/// The last descriptors are left for the rest of the program; files that would take them are not kept.
bool is_scarce(int fd) {
  constexpr rlim_t reserve = 64;
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 && static_cast<rlim_t>(fd) + reserve >= limit.rlim_cur;
}

}  // namespace

void KeptFile::follow_replacement() {
  struct stat status {};
  if (fd_ && ::fstat(fd_.get(), &status) == 0 && status.st_nlink == 0) fd_ = Fd();
}

FileText KeptFile::read(Watch& watch) {
  // A read that hangs outlives this object, so the descriptor is the job's own meanwhile.
  Fd fd = std::exchange(fd_, Fd());
  const bool was_open = static_cast<bool>(fd);
  if (!was_open) fd = Fd(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!fd) return {"", errno};

  FileText file = watch.blocking(path_, [number = fd.get()]() -> FileText {
    std::array<char, 64> text;
    const ssize_t length = ::pread(number, text.data(), text.size(), 0);
    if (length < 0) return {"", errno};
    return {{text.data(), static_cast<size_t>(length)}};
  });
  if (file && (was_open || !is_scarce(fd.get()))) fd_ = std::move(fd);
  return file;
}

void raise_open_file_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace rdmakit
