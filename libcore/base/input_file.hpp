#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace rdmakit {

constexpr size_t mebibyte = 1024 * 1024;

/// A file that the user named, read whole.
struct InputFile {
  std::string name;  ///< For messages.
  std::string text;
};

/// Reads `path`, or standard input for "-". Throws UsageError if it is unreadable or over `limit` bytes.
InputFile read_binary_file(const std::string& path, size_t limit);
/// The same, as UTF-8 without a byte order mark, however an editor or PowerShell saved it.
InputFile read_text_file(const std::string& path, size_t limit);
std::string decode_text(std::string bytes);

/// Walks the lines that are not blank, trimmed. Lines may end in LF, CRLF or CR.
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
