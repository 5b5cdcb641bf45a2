#pragma once

#include <string>

#include "base/fd.hpp"
#include "base/watchdog.hpp"
#include "source/host/directory.hpp"

namespace rdmakit {

/// A one-value file that is read again and again through one descriptor.
class KeptFile {
 public:
  explicit KeptFile(std::string path) : path_(std::move(path)) {}

  /// For trees other than sysfs, where a writer may rename a new file over the old one.
  void follow_replacement();
  FileText read(Watch& watch);

 private:
  std::string path_;
  Fd fd_;
};

/// Lets this process hold as many files open as it is allowed to.
void raise_open_file_limit();

}  // namespace rdmakit
