#pragma once

#include <string>

#include "base/fd.hpp"
#include "base/sink.hpp"

namespace rdmakit {

/// A file that appears whole at commit(), or not at all. It keeps the mode of the one that it replaces, and a
/// new one follows the umask. A device or FIFO, such as /dev/null, is written in place.
class AtomicFile {
 public:
  /// Durable files also survive a power cut, for the price of an fsync.
  enum class Durability { cached, durable };

  explicit AtomicFile(std::string path, Durability durability = Durability::cached);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  Sink& sink() { return sink_; }
  void commit();

 private:
  void open_temporary(mode_t mode);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;     ///< The path with symbolic links resolved; empty when written in place.
  std::string temporary_;  ///< Empty while the file has no name.
  Durability durability_;
  Fd fd_;
  Sink sink_;
};

/// Renames a damaged file to FILE.corrupt, and likewise those whose names add one of the `suffixes`. It
/// overwrites none that was set aside earlier. Returns the new name, or throws Failure.
std::string set_aside(const std::string& path, std::initializer_list<const char*> suffixes = {});

}  // namespace rdmakit
