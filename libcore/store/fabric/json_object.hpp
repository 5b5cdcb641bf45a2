#pragma once

#include <simdjson.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

// Typed access to what simdjson has parsed. All of this throws UsageError that names the member.
namespace rdmakit {

/// Like its texts, it is valid until its parser is used again.
using JsonValue = simdjson::dom::element;

inline uint64_t unsigned_of(JsonValue value, std::string_view name, uint64_t most = ~uint64_t{0}) {
  uint64_t number = 0;
  if (value.get(number) != simdjson::SUCCESS || number > most)
    throw UsageError("\"{}\" is not a whole number from 0 to {}", name, most);
  return number;
}

inline std::string_view text_of(JsonValue value, std::string_view name) {
  std::string_view text;
  if (value.get(text) != simdjson::SUCCESS) throw UsageError("\"{}\" is not text", name);
  return text;
}

/// An object's members by name. A null member counts as left out, and of two namesakes the last counts.
class JsonObject {
 public:
  explicit JsonObject(JsonValue value) {
    simdjson::dom::object object;
    is_object_ = value.get(object) == simdjson::SUCCESS;
    if (!is_object_) return;
    members_.reserve(object.size());
    for (const simdjson::dom::key_value_pair member : object) members_.push_back(member);
  }

  std::optional<JsonValue> find(std::string_view name) const {
    if (!is_object_) throw UsageError("expected an object with \"{}\"", name);
    const auto member =
        std::find_if(members_.rbegin(), members_.rend(), [&](const auto& each) { return each.key == name; });
    if (member == members_.rend() || member->value.is_null()) return std::nullopt;
    return member->value;
  }
  JsonValue require(std::string_view name) const {
    const auto member = find(name);
    if (!member) throw UsageError("\"{}\" is missing", name);
    return *member;
  }

  template <class T>
  std::optional<T> number(std::string_view name) const {
    const auto member = find(name);
    if (!member) return std::nullopt;
    return static_cast<T>(unsigned_of(*member, name, std::numeric_limits<T>::max()));
  }
  std::string_view text(std::string_view name) const {
    const auto member = find(name);
    return member ? text_of(*member, name) : std::string_view();
  }
  bool truth(std::string_view name, bool otherwise) const {
    const auto member = find(name);
    bool value = otherwise;
    if (member && member->get(value) != simdjson::SUCCESS)
      throw UsageError("\"{}\" is not true or false", name);
    return value;
  }
  /// A member that is text in a form that `parse` knows.
  template <class Parse>
  auto parsed(std::string_view name, const Parse& parse) const -> decltype(parse("")) {
    const auto member = find(name);
    if (!member) return std::nullopt;
    const auto value = parse(text_of(*member, name));
    if (!value) throw UsageError("\"{}\" cannot be {}", name, excerpt(text_of(*member, name)));
    return value;
  }
  template <class Visit>
  void for_each(std::string_view name, const Visit& visit) const {
    const auto member = find(name);
    if (!member) return;
    simdjson::dom::array elements;
    if (member->get(elements) != simdjson::SUCCESS) throw UsageError("\"{}\" is not an array", name);
    for (const JsonValue element : elements) visit(element);
  }

 private:
  bool is_object_ = false;
  std::vector<simdjson::dom::key_value_pair> members_;
};

}  // namespace rdmakit
