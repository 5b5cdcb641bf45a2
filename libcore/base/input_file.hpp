#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "base/error.hpp"

namespace rdmakit {

constexpr size_t mebibyte = 1024 * 1024;

// The largest sizes of files, after gzip is unpacked. docs/limits.md says which file has which.
constexpr size_t settings_file_limit = 32 * mebibyte;
constexpr size_t data_file_limit = 128 * mebibyte;
/// For formats that may take several KiB for each port of the largest fabric.
constexpr size_t large_file_limit = 4096 * mebibyte;

class FileStream;

/// A file that the user named.
struct InputFile {
  std::string name;  ///< For messages.
  std::string text;
  std::shared_ptr<FileStream>
      rest;  ///< If it is set, `text` is only the start, and can be read on only once.
};

/// The file's bytes cannot be had, which says nothing about its contents. The message names the file.
class UnreadableInput : public UsageError {
 public:
  using UsageError::UsageError;
};

// All of these throw UnreadableInput, also past `limit` bytes. The path "-" is standard input, and gzip is
// unpacked.

InputFile read_binary_file(const std::string& path, size_t limit);
/// As UTF-8 without a byte order mark, however an editor or PowerShell saved it.
InputFile read_text_file(const std::string& path, size_t limit = settings_file_limit);
/// The same, but it may leave all except the start to InputFile::rest.
InputFile open_text_file(const std::string& path, size_t limit);
/// Makes `file.text` the whole file.
void read_rest(InputFile& file, size_t limit);
/// Adds the next piece to `text`, and returns whether there was one.
bool read_piece(FileStream& stream, std::string& text);
/// Turns bytes that were read some other way into text.
InputFile decode_text(InputFile file);

/// False for standard input, and where opening the path will tell what is wrong.
bool is_folder(const std::string& path);

}  // namespace rdmakit
