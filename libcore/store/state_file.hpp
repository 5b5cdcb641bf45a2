#pragma once

#include <functional>
#include <string>

#include "base/clock.hpp"
#include "base/fd.hpp"
#include "base/input_file.hpp"
#include "base/warn.hpp"
#include "format/json_writer.hpp"

namespace rdmakit {

/// What a tool remembers between runs, as a JSON object with the members "state": KIND and "version": N.
/// The file is locked while this object lives, and is only ever replaced whole.
class StateFile {
 public:
  enum class Use {
    follow,  ///< A file that is missing or corrupt means a fresh start.
    amend,   ///< Either is an error.
    look,    ///< Likewise, and it takes no lock.
    peek,    ///< It takes no lock, and a file that cannot be read means a fresh start.
  };

  /// Throws Failure if another run holds the lock for longer than `patience`. This or load() throws
  /// UsageError for a file that is not this tool's state, or is a later release's, and leaves it alone.
  StateFile(std::string path, std::string kind, unsigned version, size_t size_limit = data_file_limit,
            Use use = Use::follow, Seconds patience = {});

  /// Hands the saved state to `parse`, and returns whether there was any. If `parse` throws a
  /// UsageError, the file is corrupt: it is set aside with a warning.
  bool load(const std::function<void(const InputFile&)>& parse, const Warn& warn) const;
  /// `write_members` writes what follows the kind and version.
  void save(const std::function<void(JsonWriter&)>& write_members) const;

 private:
  InputFile read() const { return read_text_file(path_, size_limit_); }
  void refuse_if_foreign(const InputFile& file) const;

  std::string path_;
  std::string kind_;
  unsigned version_;
  size_t size_limit_;
  Use use_;
  Fd lock_;
};

}  // namespace rdmakit
