#pragma once

#include <concepts>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "base/input_file.hpp"

namespace rdmakit {

using Json = nlohmann::json;

/// Throws UsageError with the file, the line and the cause.
Json parse_json(const InputFile& file);
/// The same, and it keeps nothing. It tells where the fault is that a faster parser has met.
void require_valid_json(const InputFile& file);

/// An object of the top-level members with these names. It parses only until it has them all. Throws
/// UsageError with the cause.
Json parse_members(std::string_view text, const std::vector<std::string>& names);
/// The same, but damage only ends it, so it can tell what a file is without reading or trusting the rest.
Json peek_members(const InputFile& file, const std::vector<std::string>& names);

/// These throw UsageError that names the member. A null member counts as left out.
const Json* optional_member(const Json& object, const char* name);
const Json& required_member(const Json& object, const char* name);
uint64_t as_unsigned(const Json& value, std::string_view name, uint64_t most = ~uint64_t{0});
const std::string& as_text(const Json& value, std::string_view name);
uint64_t required_unsigned(const Json& object, const char* name);
const std::string& required_text(const Json& object, const char* name);
WallTime required_time(const Json& object, const char* name);
/// These give false, or nothing, for a member that is left out.
bool is_flag_set(const Json& object, const char* name);
std::string optional_text(const Json& object, const char* name);
const Json::array_t& optional_array(const Json& object, const char* name);
template <std::unsigned_integral T = uint64_t>
std::optional<T> optional_unsigned(const Json& object, const char* name,
                                   T most = std::numeric_limits<T>::max()) {
  const Json* number = optional_member(object, name);
  return number != nullptr ? std::optional(static_cast<T>(as_unsigned(*number, name, most))) : std::nullopt;
}

}  // namespace rdmakit
