#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/input_file.hpp"

namespace rdmakit {

struct TextLine {
  std::string_view text;
  size_t number = 0;
  bool is_cut = false;  ///< The file ends inside it.
};

/// The lines of a text as a terminal showed them: without colours, erased characters or a logger's
/// time stamps. Lines may end in LF, CRLF or CR.
class TerminalText {
 public:
  /// `more` gives the text that follows.
  TerminalText(std::string_view name, std::string_view text, NextPiece more = {})
      : name_(name), rest_(text), more_(std::move(more)) {}

  /// Not trimmed, and valid until the next call. Throws UsageError if the line is too long.
  std::optional<TextLine> next();
  /// The hosts whose output this is, by the last heading of `clush -b` or dshbak. Empty before the first.
  const std::string& hosts_in_heading() const { return hosts_in_heading_; }
  /// An error that names the file and the current line.
  UsageError error(std::string_view cause) const { return UsageError("{}:{}: {}", name_, number_, cause); }

 private:
  size_t find_line_end();
  void look_for_heading(std::string_view line);

  std::string_view name_;
  std::string_view rest_;
  NextPiece more_;
  std::string buffer_;
  std::string cleaned_;
  size_t number_ = 0;
  std::optional<size_t> last_rule_;
  std::string under_rule_;
  std::string hosts_in_heading_;
};

struct HostLine {
  std::string_view host;
  std::string_view text;
};

/// Splits off the `host: ` that clush and pdsh put before each line. Without one, the host is empty.
HostLine split_host_prefix(std::string_view line);

}  // namespace rdmakit
