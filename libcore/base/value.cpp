#include "base/value.hpp"

#include <fmt/format.h>

namespace rdmakit {

std::optional<long double> Value::number() const {
  if (const auto* whole = get_if<uint64_t>()) return static_cast<long double>(*whole);
  if (const auto* whole = get_if<int64_t>()) return static_cast<long double>(*whole);
  if (const auto* real = get_if<double>()) return *real;
  if (const auto* truth = get_if<bool>()) return *truth ? 1 : 0;
  return std::nullopt;
}

std::string Value::text() const {
  if (const auto* words = get_if<std::string>()) return *words;
  if (const auto* whole = get_if<uint64_t>()) return fmt::to_string(*whole);
  if (const auto* whole = get_if<int64_t>()) return fmt::to_string(*whole);
  if (const auto* real = get_if<double>()) return fmt::to_string(*real);
  if (const auto* truth = get_if<bool>()) return *truth ? "true" : "false";
  return {};
}

Value value_named(const NamedValues& fields, std::string_view name) {
  for (const auto& [key, value] : fields) {
    if (key == name) return value;
  }
  return {};
}

}  // namespace rdmakit
