#include "source/host/sysfs_text.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace rdmakit {
namespace {

std::optional<double> leading_real(std::string_view text) {
  text = trim(text);
  return parse_real(text.substr(0, text.find_first_not_of("0123456789.")));
}

/// The domain has four digits or more.
bool is_pci_address(std::string_view text) {
  constexpr std::string_view shape = "xxxx:xx:xx.x";
  if (text.size() < shape.size()) return false;
  const auto fits = [](char wanted, char c) {
    return wanted == 'x' ? std::isxdigit(static_cast<unsigned char>(c)) != 0 : c == wanted;
  };
  return std::equal(shape.rbegin(), shape.rend(), text.rbegin(), fits) &&
         parse_hex(text.substr(0, text.find(':'))).has_value();
}

}  // namespace

std::optional<uint64_t> parse_counter_text(std::string_view text) {
  return parse_unsigned(trim(text));
}

bool says_not_available(std::string_view text) {
  return trim(text).starts_with("N/A");
}

std::optional<unsigned> parse_state_code(std::string_view text) {
  return parse_integer<unsigned>(trim(text.substr(0, text.find(':'))));
}

std::optional<PortRate> parse_port_rate(std::string_view text) {
  const auto gbps = leading_real(text);
  if (!gbps) return std::nullopt;
  PortRate rate{*gbps};
  if (const size_t open = text.find('('); open != std::string_view::npos) {
    const std::string_view detail = text.substr(open + 1);
    for (const std::string_view word : split(detail.substr(0, detail.find(')')), ' ')) {
      if (word.ends_with('X')) {
        rate.width = parse_integer<unsigned>(word.substr(0, word.size() - 1));
      } else {
        rate.speed = parse_link_speed(word);
      }
    }
  }
  return rate;
}

std::optional<uint64_t> parse_colon_guid(std::string_view text) {
  constexpr size_t guid_digits = 16;
  std::string digits(trim(text));
  std::erase(digits, ':');
  if (digits.size() < guid_digits) return std::nullopt;
  const auto guid = parse_integer(std::string_view(digits).substr(digits.size() - guid_digits), 16);
  return guid == 0U ? std::nullopt : guid;
}

std::optional<double> parse_pcie_speed(std::string_view text) {
  const auto speed = leading_real(text);
  return speed == 0.0 ? std::nullopt : speed;
}

std::optional<std::string> find_pci_address(std::string_view path) {
  const auto parts = split(path, '/');
  const auto found = std::find_if(parts.rbegin(), parts.rend(), is_pci_address);
  return found != parts.rend() ? std::optional<std::string>(*found) : std::nullopt;
}

std::optional<std::string> find_uevent_value(std::string_view text, std::string_view name) {
  for (const std::string_view line : split(text, '\n')) {
    if (line.size() > name.size() + 1 && line.starts_with(name) && line[name.size()] == '=') {
      return std::string(line.substr(name.size() + 1));
    }
  }
  return std::nullopt;
}

}  // namespace rdmakit
