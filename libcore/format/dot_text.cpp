#include "format/dot_text.hpp"

#include "base/unicode.hpp"

namespace rdmakit {

std::string dot_text(const std::vector<std::string>& lines) {
  std::string quoted = "\"";
  for (const std::string& line : lines) {
    if (&line != lines.data()) quoted += "\\n";
    for (const char c : printable(line)) {
      if (c == '"' || c == '\\') quoted += '\\';
      quoted += c == '&' ? "&amp;" : std::string(1, c);
    }
  }
  return quoted + '"';
}

}  // namespace rdmakit
