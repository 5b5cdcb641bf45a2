#include "base/humanize.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <utility>

namespace rdmakit {
namespace {

std::pair<std::string, std::string_view> scale(double number) {
  constexpr std::array<std::string_view, 8> prefixes{"", "k", "M", "G", "T", "P", "E", "Z"};
  size_t step = 0;
  for (; std::abs(number) >= 999.5 && step + 1 < prefixes.size(); ++step) number /= 1000;
  if (step == 0 && number == std::floor(number)) return {std::to_string(static_cast<int>(number)), ""};
  const int decimals = number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2;
  return {fmt::format("{:.{}f}", number, decimals), prefixes[step]};
}

}  // namespace

std::string human_count(double count) {
  const auto [digits, prefix] = scale(count);
  return fmt::format("{}{}", digits, prefix);
}

std::string human_bytes(double bytes) {
  const auto [digits, prefix] = scale(bytes);
  return fmt::format("{} {}B", digits, prefix);
}

std::string tiny_number(double number) {
  if (number < 1e-30) return "0";
  const std::string text = fmt::format("{:.1e}", number);
  const std::string digits = text.substr(0, text[2] == '0' ? 1 : 3);
  return fmt::format("{}e{}", digits, std::stoi(text.substr(4)));
}

std::string human_duration(Seconds span) {
  const double seconds = span.count();
  if (seconds < 10) return fmt::format("{:.2g} s", seconds);
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.1f} min", seconds / 60);
  if (seconds < 172800) return fmt::format("{:.1f} h", seconds / 3600);
  return fmt::format("{:.0f} days", seconds / 86400);
}

}  // namespace rdmakit
