#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/fd.hpp"
#include "base/watchdog.hpp"
#include "source/host/recording.hpp"

namespace rdmakit {

/// A file's contents, or why there are none.
struct FileText {
  std::string text;
  int error = 0;

  explicit operator bool() const { return error == 0; }
  /// The file is not there, which in sysfs and procfs is seldom a fault.
  bool missing() const;
};

/// How a tree is being read. Directories hand it down to those that they open.
struct TreeAccess {
  bool replay = false;             ///< The tree is a capture, whose files may stand for failed reads.
  Recording* recording = nullptr;  ///< Notes all that is looked at.
  Watch* watch = nullptr;          ///< Times each read.
};

/// An open directory of sysfs, procfs or a copy of them. Nothing here throws: what is in these trees comes
/// and goes. Whatever is asked of a directory that could not be opened fails with the same error.
class Directory {
 public:
  /// The kernel fills a sysfs file from one page.
  static constexpr size_t attribute_limit = 4096;

  /// Opens `location`, which is `path` within its tree.
  Directory(const std::string& location, std::string path, TreeAccess access);

  explicit operator bool() const { return error_ == 0; }
  int error() const { return error_; }
  bool missing() const;
  int fd() const { return fd_.get(); }
  /// The path within the tree.
  std::string path_of(std::string_view name) const;

  Directory open(const std::string& name) const;
  /// In natural order.
  std::vector<std::string> list() const;
  /// A dangling link counts.
  bool has(const std::string& name) const;
  FileText read_link(const std::string& name) const;
  std::optional<std::string> link_target(const std::string& name) const;

  /// A one-value file, with a single read.
  FileText read(const std::string& name) const { return fetch(name, attribute_limit, false); }
  /// A file of any kind. One that is larger than `limit` fails with EFBIG.
  FileText read_all(const std::string& name, size_t limit) const { return fetch(name, limit, true); }
  /// The same for a path that a workload has chosen. A device or a pipe is not even opened.
  FileText read_regular(const std::string& name, size_t limit) const;
  /// What one read gives of a file that is slow to read whole.
  FileText read_start(const std::string& name) const { return fetch(name, 4 * attribute_limit, false); }
  /// The trimmed text, for a file whose absence or failure needs no telling.
  std::optional<std::string> value(const std::string& name) const;

 private:
  Directory(int parent, const std::string& location, std::string path, TreeAccess access, int error);
  FileText fetch(const std::string& name, size_t limit, bool to_end) const;
  FileText replay(const std::string& name, FileText file) const;

  Fd fd_;
  int error_ = 0;
  std::string path_;
  TreeAccess access_;
};

/// What follows the last slash.
std::string_view base_name(std::string_view path);

}  // namespace rdmakit
