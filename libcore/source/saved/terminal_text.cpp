#include "source/saved/terminal_text.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace rdmakit {
namespace {

constexpr char escape_character = '\x1b';

/// The length of the ECMA-48 sequence that `text` starts with.
size_t escape_length(std::string_view text) {
  if (text.starts_with("\x1b]")) {  // A window title, which ends at a bell or at the next escape.
    const size_t end = std::min(text.find_first_of("\a\x1b", 2), text.size());
    return text.substr(end).starts_with('\a') ? end + 1 : end;
  }
  const bool has_parameters = text.starts_with("\x1b[");
  size_t end = has_parameters ? 2 : 1;
  while (end < text.size() && text[end] >= ' ' && text[end] < (has_parameters ? '@' : '0')) ++end;
  return std::min(end + 1, text.size());
}

bool needs_cleaning(std::string_view line) {
  return line.find(escape_character) != std::string_view::npos || line.find('\b') != std::string_view::npos;
}

std::string as_shown(std::string_view line) {
  std::string shown;
  while (!line.empty()) {
    size_t length = 1;
    if (line[0] == escape_character) {
      length = escape_length(line);
    } else if (line[0] != '\b') {
      shown += line[0];
    } else if (!shown.empty()) {
      shown.pop_back();
    }
    line.remove_prefix(length);
  }
  return shown;
}

std::string_view without_mail_quotes(std::string_view line) {
  while (trim(line).starts_with('>')) line.remove_prefix(line.find('>') + 1);
  return line;
}

/// Terminal programs can log `[2026-01-05 09:00:00.123] ` before each line.
std::string_view without_time_stamp(std::string_view line) {
  constexpr size_t longest = 40;
  const size_t end = line.starts_with('[') ? line.substr(0, longest).find(']') : std::string_view::npos;
  if (end == std::string_view::npos || std::count(line.begin(), line.begin() + end, ':') < 2) return line;
  line.remove_prefix(end + 1);
  return line.substr(line.starts_with(' ') ? 1 : 0);
}

}  // namespace

std::optional<TextLine> TerminalText::next() {
  const auto text = lines_.next_untrimmed();
  if (!text) return std::nullopt;
  TextLine line{*text, lines_.number(), lines_.is_cut()};
  if (needs_cleaning(line.text)) {
    cleaned_ = as_shown(line.text);
    line.text = cleaned_;
  }
  line.text = without_time_stamp(without_mail_quotes(line.text));
  look_for_heading(line.text);
  return line;
}

/// Such a heading is a list of hosts between two rules, of 15 dashes from clush and 16 from dshbak.
void TerminalText::look_for_heading(std::string_view line) {
  line = trim(line);
  if (line == "---------------" || line == "----------------") {
    if (last_rule_ == lines_.number() - 2) hosts_in_heading_ = under_rule_;
    last_rule_ = lines_.number();
  } else if (last_rule_ == lines_.number() - 1) {
    under_rule_ = line.substr(0, line.find(' '));
  }
}

HostLine split_host_prefix(std::string_view line) {
  const auto is_in_host_name = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '.' || c == '_';
  };
  const std::string_view text = line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
  const auto length =
      static_cast<size_t>(std::find_if_not(text.begin(), text.end(), is_in_host_name) - text.begin());
  const std::string_view separator = text.substr(length, 2);
  if (length == 0 || (separator != ": " && separator != ":")) return {{}, line};
  return {text.substr(0, length), text.substr(length + separator.size())};
}

}  // namespace rdmakit
