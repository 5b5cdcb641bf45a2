#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct gzFile_s;

namespace rdmakit {

/// The bytes behind a path that the user gave, piece by piece. The path may be "-" for standard input, or
/// ibdiagnet's folder, and gzip is unpacked. All of this throws UsageError that names the file.
class SavedFile {
 public:
  explicit SavedFile(const std::string& path);

  const std::string& name() const { return name_; }
  /// Valid until the next call, and empty at the end. `limit` is for all the pieces together.
  std::string_view next_piece(size_t limit);

  /// At least as many bytes as the pieces will have, if that is known beforehand.
  std::optional<size_t> size() const;

 private:
  struct Close {
    void operator()(gzFile_s* stream) const;
  };

  std::string name_;
  std::unique_ptr<gzFile_s, Close> stream_;
  std::string piece_;
  size_t size_on_disk_ = 0;
  size_t size_read_ = 0;
};

/// If `path` is ibdiagnet's folder: the .cables file that belongs to the run which SavedFile reads.
std::optional<std::string> cables_file_in(const std::string& path);

}  // namespace rdmakit
