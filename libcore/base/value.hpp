#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace rdmakit {

/// One datum of a report. Numbers stay numbers until a format prints them; absent is not zero.
class Value {
 public:
  using Storage = std::variant<std::monostate, bool, int64_t, uint64_t, double, std::string>;

  Value() = default;
  Value(std::nullopt_t) {}
  template <std::same_as<bool> T>
  Value(T truth) : storage_(truth) {}
  template <std::signed_integral T>
  Value(T number) : storage_(int64_t{number}) {}
  template <std::unsigned_integral T>
  Value(T number) requires(!std::same_as<T, bool>) : storage_(uint64_t{number}) {}
  Value(double number) : storage_(number) {}
  Value(std::string text) : storage_(std::move(text)) {}
  Value(std::string_view text) : storage_(std::string(text)) {}
  Value(const char* text) : storage_(std::string(text)) {}
  template <class T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

  bool absent() const { return std::holds_alternative<std::monostate>(storage_); }
  template <class T>
  const T* get_if() const {
    return std::get_if<T>(&storage_);
  }
  /// Exact for every 64-bit integer. Nothing for text and for an absent value.
  std::optional<long double> number() const;
  /// Exact and unescaped; empty when absent.
  std::string text() const;

  bool operator==(const Value&) const = default;

 private:
  Storage storage_;
};

inline Value text_or_absent(std::string_view text) {
  return text.empty() ? Value() : Value(text);
}

using NamedValue = std::pair<std::string, Value>;
using NamedValues = std::vector<NamedValue>;

/// The value of the named field, absent if there is none.
Value value_named(const NamedValues& fields, std::string_view name);

}  // namespace rdmakit
