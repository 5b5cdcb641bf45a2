#pragma once

#include <limits>

#include "base/text.hpp"
#include "store/json_input.hpp"

// Members that may be left out or null. These throw UsageError that names the member.
namespace rdmakit {

template <class T>
std::optional<T> number_in(const Json& object, const char* name) {
  const Json* member = optional_member(object, name);
  if (member == nullptr) return std::nullopt;
  return static_cast<T>(as_unsigned(*member, name, std::numeric_limits<T>::max()));
}

inline std::string text_in(const Json& object, const char* name) {
  const Json* member = optional_member(object, name);
  return member != nullptr ? as_text(*member, name) : std::string();
}

inline bool truth_in(const Json& object, const char* name, bool otherwise) {
  const Json* member = optional_member(object, name);
  if (member != nullptr && !member->is_boolean()) throw UsageError("\"{}\" is not true or false", name);
  return member != nullptr ? member->get<bool>() : otherwise;
}

/// A member that is text in a form that `parse` knows.
template <class Parse>
auto parsed_in(const Json& object, const char* name, const Parse& parse) -> decltype(parse("")) {
  const Json* member = optional_member(object, name);
  if (member == nullptr) return std::nullopt;
  const auto value = parse(as_text(*member, name));
  if (!value) throw UsageError("\"{}\" cannot be {}", name, excerpt(as_text(*member, name)));
  return value;
}

template <class Visit>
void for_each_in(const Json& object, const char* name, const Visit& visit) {
  const Json* member = optional_member(object, name);
  if (member == nullptr) return;
  if (!member->is_array()) throw UsageError("\"{}\" is not an array", name);
  for (const Json& element : *member) visit(element);
}

/// Runs `read_head`, which looks at a parsed document, and adds the file to any UsageError that it throws.
template <class ReadHead>
void naming_the_file(const InputFile& file, const ReadHead& read_head) {
  try {
    read_head();
  } catch (const UsageError& error) {
    throw UsageError("{}:1: {}", file.name, error.what());
  }
}

}  // namespace rdmakit
