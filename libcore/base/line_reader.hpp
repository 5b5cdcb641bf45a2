#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/input_file.hpp"

namespace rdmakit {

/// Walks the lines of a file, which may end in LF, CRLF or CR. Spaces that were pasted from a web page come
/// out as plain ones. A line is valid until the next call.
class LineReader {
 public:
  static constexpr size_t longest_line = 64 * 1024;

  explicit LineReader(const InputFile& file, size_t longest = longest_line)
      : name_(file.name), unread_(file.text), stream_(file.rest), longest_(longest) {}
  /// Reads only this text.
  LineReader(std::string_view name, std::string_view text) : name_(name), unread_(text) {}
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  /// The next line that is not blank, trimmed.
  std::optional<std::string_view> next();
  /// The next line with its spaces, blank or not.
  std::optional<std::string_view> next_untrimmed();

  size_t number() const { return number_; }
  /// Whether the file ends inside the current line.
  bool is_cut() const { return is_cut_; }
  /// "FILE:LINE".
  std::string place() const { return fmt::format("{}:{}", name_, number_); }
  /// An error that names the file and the current line.
  template <class... Args>
  UsageError error(fmt::format_string<Args...> cause, Args&&... args) const {
    return UsageError("{}: {}", place(), fmt::format(cause, std::forward<Args>(args)...));
  }
  /// Runs `read_line`, and adds the file and the line that was current to any UsageError that it throws.
  template <class ReadLine>
  auto locate_errors(const ReadLine& read_line) const {
    const size_t first_line = number_;
    try {
      return read_line();
    } catch (const UsageError& cause) {
      throw UsageError("{}:{}: {}", name_, first_line, cause.what());
    }
  }

 private:
  size_t find_line_end();

  std::string_view name_;
  std::string_view unread_;
  std::shared_ptr<FileStream> stream_;
  size_t longest_ = longest_line;
  std::string pieces_;
  std::string cleaned_;
  size_t number_ = 0;
  bool is_cut_ = false;
};

}  // namespace rdmakit
