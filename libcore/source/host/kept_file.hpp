#pragma once

#include <string>

#include "base/fd.hpp"
#include "base/watchdog.hpp"
#include "source/host/directory.hpp"

namespace rdmakit {

/// A one-value file that is read again and again through one descriptor.
class KeptFile {
 public:
  /// `may_be_replaced` is for trees other than sysfs, where a writer may rename a new file over it.
  KeptFile(std::string path, bool may_be_replaced)
      : path_(std::move(path)), may_be_replaced_(may_be_replaced) {}

  FileText read(Watch& watch);

 private:
  std::string path_;
  bool may_be_replaced_;
  Fd fd_;
};

/// Lets this process hold as many files open as it is allowed to.
void raise_open_file_limit();

}  // namespace rdmakit
