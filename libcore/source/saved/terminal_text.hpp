#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/line_reader.hpp"

namespace rdmakit {

struct TextLine {
  std::string_view text;
  size_t number = 0;
  bool is_cut = false;  ///< The file ends inside it.
};

/// The lines of a text as a terminal showed them: without colours, erased characters, a logger's
/// time stamps or a mail's quotation marks.
class TerminalText {
 public:
  explicit TerminalText(LineReader& lines) : lines_(lines) {}

  /// Not trimmed, and valid until the next call. Throws UsageError if the line is too long.
  std::optional<TextLine> next();
  /// The hosts whose output this is, by the last heading of `clush -b` or dshbak. Empty before the first.
  const std::string& hosts_in_heading() const { return hosts_in_heading_; }

 private:
  void look_for_heading(std::string_view line);

  LineReader& lines_;
  std::string cleaned_;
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
