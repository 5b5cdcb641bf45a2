#include "source/host/directory.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "base/text.hpp"

namespace rdmakit {
namespace {

bool means_missing(int error) {
  return error == ENOENT || error == ENOTDIR;
}

FileText read_at(int directory, const std::string& name, size_t limit, bool to_end) {
  const Fd fd(::openat(directory, name.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (!fd) return {{}, errno};
  FileText file;
  std::array<char, 4 * Directory::attribute_limit> block;
  for (;;) {
    const ssize_t length = TEMP_FAILURE_RETRY(::read(fd.get(), block.data(), block.size()));
    if (length < 0) return {{}, errno};
    if (file.text.size() + static_cast<size_t>(length) > limit) return {{}, EFBIG};
    file.text.append(block.data(), static_cast<size_t>(length));
    if (length == 0 || !to_end) return file;
  }
}

}  // namespace

bool FileText::missing() const {
  return means_missing(error);
}

Directory::Directory(const std::string& location, std::string path, TreeAccess access)
    : Directory(AT_FDCWD, location, std::move(path), access, 0) {}

Directory::Directory(int parent, const std::string& location, std::string path, TreeAccess access, int error)
    : error_(error), path_(std::move(path)), access_(access) {
  if (error_ != 0) return;
  fd_ = Fd(::openat(parent, location.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!fd_) error_ = errno;
  if (fd_ && access_.recording != nullptr) access_.recording->add_path(path_);
}

bool Directory::missing() const {
  return means_missing(error_);
}

std::string Directory::path_of(std::string_view name) const {
  // Every file that is read comes here, so it allocates once.
  std::string path;
  path.reserve(path_.size() + 1 + name.size());
  path.append(path_).append(path_.empty() ? "" : "/").append(name);
  return path;
}

Directory Directory::open(const std::string& name) const {
  return {fd_.get(), name, path_of(name), access_, error_};
}

std::vector<std::string> Directory::list() const {
  std::vector<std::string> names;
  if (!fd_) return names;
  ::lseek(fd_.get(), 0, SEEK_SET);
  alignas(dirent64) std::array<char, 16 * 1024> block;
  for (ssize_t length = 0; (length = ::getdents64(fd_.get(), block.data(), block.size())) > 0;) {
    for (ssize_t at = 0; at < length;) {
      const auto* entry = reinterpret_cast<const dirent64*>(block.data() + at);
      const std::string_view name(entry->d_name);
      if (name != "." && name != "..") names.emplace_back(name);
      at += entry->d_reclen;
    }
  }
  std::sort(names.begin(), names.end(), natural_less);
  return names;
}

bool Directory::has(const std::string& name) const {
  struct stat status {};
  const bool found = fd_ && ::fstatat(fd_.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0;
  if (found && access_.recording != nullptr) access_.recording->add_path(path_of(name));
  return found;
}

FileText Directory::read_link(const std::string& name) const {
  if (!fd_) return {{}, error_};
  std::array<char, PATH_MAX> target;
  const ssize_t length = ::readlinkat(fd_.get(), name.c_str(), target.data(), target.size());
  if (length < 0) return {{}, errno};
  if (access_.recording != nullptr) access_.recording->add_path(path_of(name));
  return {std::string(target.data(), static_cast<size_t>(length))};
}

std::optional<std::string> Directory::link_target(const std::string& name) const {
  FileText link = read_link(name);
  return link ? std::optional(std::move(link.text)) : std::nullopt;
}

std::optional<std::string> Directory::value(const std::string& name) const {
  const FileText file = read(name);
  const std::string_view text = trim(file.text);
  return text.empty() ? std::nullopt : std::optional<std::string>(text);
}

FileText Directory::read_regular(const std::string& name, size_t limit) const {
  if (!fd_) return {{}, error_};
  const Fd handle(::openat(fd_.get(), name.c_str(), O_PATH | O_CLOEXEC));
  struct stat status {};
  if (!handle || ::fstat(handle.get(), &status) != 0) return {{}, errno};
  if (!S_ISREG(status.st_mode)) return {{}, EINVAL};
  return read_at(AT_FDCWD, "/proc/self/fd/" + std::to_string(handle.get()), limit, true);
}

FileText Directory::fetch(const std::string& name, size_t limit, bool to_end) const {
  if (!fd_) return {{}, error_};
  // It takes copies, because a call that hangs may outlive what it was given.
  const auto call = [fd = fd_.get(), name, limit, to_end] { return read_at(fd, name, limit, to_end); };
  FileText file = access_.watch != nullptr ? access_.watch->blocking(path_of(name), call) : call();
  if (access_.replay) file = replay(name, std::move(file));
  if (access_.recording != nullptr && !file.missing()) {
    access_.recording->add_file(path_of(name), file ? file.text : failure_text(file.error));
  }
  return file;
}

FileText Directory::replay(const std::string& name, FileText file) const {
  const auto error = recorded_failure(file.text);
  if (!error) return file;
  if (*error == read_hung && access_.watch != nullptr) access_.watch->give_up(path_of(name));
  return {{}, *error == read_hung ? ETIMEDOUT : *error};
}

std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace rdmakit
