#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace rdmakit {

constexpr size_t mebibyte = 1024 * 1024;

/// Gives bytes piece by piece, and then an empty piece. Each is valid until the next call.
using NextPiece = std::function<std::string_view()>;

/// A file that the user named.
struct InputFile {
  std::string name;  ///< For messages.
  std::string text;
  NextPiece more;  ///< If it is set, `text` is only the start, and the file can be read only once.
};

/// The file's bytes cannot be had, which says nothing about its contents. The message names the file.
class UnreadableInput : public UsageError {
 public:
  using UsageError::UsageError;
};

/// Reads all of `path`, or of standard input for "-". Throws UnreadableInput, also past `limit` bytes.
InputFile read_binary_file(const std::string& path, size_t limit);
/// The same, as UTF-8 without a byte order mark, however an editor or PowerShell saved it.
InputFile read_text_file(const std::string& path, size_t limit);
std::string decode_text(std::string bytes);

/// These decode in the same way, and leave all but the start of the text to InputFile::more.
InputFile open_text_file(const std::string& path, size_t limit);
InputFile decode_pieces(std::string name, NextPiece next_bytes);

/// Walks the lines of a whole file that are not blank, trimmed. Lines may end in LF, CRLF or CR.
class LineReader {
 public:
  static constexpr size_t longest_line = 64 * 1024;

  explicit LineReader(const InputFile& file) : name_(file.name), rest_(file.text) {}

  std::optional<std::string_view> next();
  /// The same with its spaces, blank or not.
  std::optional<std::string_view> next_untrimmed();

  /// "FILE:LINE".
  std::string place() const { return fmt::format("{}:{}", name_, line_number_); }
  /// An error that names the file and the current line.
  template <class... Args>
  UsageError error(fmt::format_string<Args...> cause, Args&&... args) const {
    return UsageError("{}: {}", place(), fmt::format(cause, std::forward<Args>(args)...));
  }
  /// Runs `read_line`, and adds the file and the current line to any UsageError that it throws.
  template <class ReadLine>
  void locate_errors(const ReadLine& read_line) const {
    try {
      read_line();
    } catch (const UsageError& cause) {
      throw error("{}", cause.what());
    }
  }

 private:
  std::string_view name_;
  std::string_view rest_;
  size_t line_number_ = 0;
};

}  // namespace rdmakit
