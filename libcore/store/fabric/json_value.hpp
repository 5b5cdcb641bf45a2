#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

// Typed access to one row of a large file. All of this throws UsageError that names the member.
namespace rdmakit {

enum class JsonType { null, truth, whole_number, other_number, text, array, object };

struct JsonValue;
inline uint64_t unsigned_of(const JsonValue& value, std::string_view name, uint64_t most = ~uint64_t{0});
inline std::string_view text_of(const JsonValue& value, std::string_view name);

/// Its texts are valid while its file is being read.
struct JsonValue {
  std::string_view key;  ///< If it is a member of an object.
  JsonType type = JsonType::null;
  uint64_t integer = 0;  ///< Also 1 for true, and the bits of any other number.
  std::string_view string;
  std::vector<JsonValue> children;

  /// A null member counts as left out, and of two namesakes the last counts.
  const JsonValue* find(std::string_view name) const {
    if (type != JsonType::object) throw UsageError("expected an object with \"{}\"", name);
    const auto member = std::find_if(children.rbegin(), children.rend(),
                                     [&](const JsonValue& each) { return each.key == name; });
    return member != children.rend() && member->type != JsonType::null ? &*member : nullptr;
  }
  const JsonValue& require(std::string_view name) const {
    const JsonValue* member = find(name);
    if (member == nullptr) throw UsageError("\"{}\" is missing", name);
    return *member;
  }

  template <class T>
  std::optional<T> number(std::string_view name) const {
    const JsonValue* member = find(name);
    if (member == nullptr) return std::nullopt;
    return static_cast<T>(unsigned_of(*member, name, std::numeric_limits<T>::max()));
  }
  std::string_view text(std::string_view name) const {
    const JsonValue* member = find(name);
    return member != nullptr ? text_of(*member, name) : std::string_view();
  }
  bool truth(std::string_view name, bool otherwise) const {
    const JsonValue* member = find(name);
    if (member == nullptr) return otherwise;
    if (member->type != JsonType::truth) throw UsageError("\"{}\" is not true or false", name);
    return member->integer != 0;
  }
  /// A member that is text in a form that `parse` knows.
  template <class Parse>
  auto parsed(std::string_view name, const Parse& parse) const -> decltype(parse("")) {
    const JsonValue* member = find(name);
    if (member == nullptr) return std::nullopt;
    const auto value = parse(text_of(*member, name));
    if (!value) throw UsageError("\"{}\" cannot be {}", name, excerpt(member->string));
    return value;
  }
  template <class Visit>
  void for_each(std::string_view name, const Visit& visit) const {
    const JsonValue* member = find(name);
    if (member == nullptr) return;
    if (member->type != JsonType::array) throw UsageError("\"{}\" is not an array", name);
    for (const JsonValue& element : member->children) visit(element);
  }
};

inline uint64_t unsigned_of(const JsonValue& value, std::string_view name, uint64_t most) {
  if (value.type != JsonType::whole_number || value.integer > most)
    throw UsageError("\"{}\" is not a whole number from 0 to {}", name, most);
  return value.integer;
}

inline std::string_view text_of(const JsonValue& value, std::string_view name) {
  if (value.type != JsonType::text) throw UsageError("\"{}\" is not text", name);
  return value.string;
}

}  // namespace rdmakit
