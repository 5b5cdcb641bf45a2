#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_file.hpp"

namespace rdmakit {

using Json = nlohmann::json;

/// Takes one element of a large array. It may throw UsageError or a nlohmann exception.
using JsonRowHandler = std::function<void(const Json& row)>;

/// A top-level array whose elements are handed over one by one, and not kept.
struct JsonRows {
  std::string_view key;
  JsonRowHandler handle_row;
  /// Lets a faster parser take rows. It is shown the text that follows a row that is an object, and returns
  /// the length of the whole rows that it took from its start, with the comma before each. It sees no byte
  /// twice, and at most 256 KiB at a time.
  std::function<size_t(std::string_view ahead)> take_rows;
};

/// Parses a JSON document in bounded memory. Throws UsageError with the file, the line and the cause.
Json parse_json(const InputFile& file, const std::vector<JsonRows>& arrays = {});
inline Json parse_json(const InputFile& file, std::string_view rows_key, const JsonRowHandler& handle_row) {
  return parse_json(file, {{rows_key, handle_row}});
}

/// An object of the top-level members with these names that are text or numbers. It parses only until it has
/// them all or meets damage, so it can tell what a file is without reading or trusting the rest.
Json peek_members(const InputFile& file, const std::vector<std::string>& names);

/// These throw UsageError that names the member. A null member counts as left out.
const Json* optional_member(const Json& object, const char* name);
const Json& required_member(const Json& object, const char* name);
uint64_t as_unsigned(const Json& value, std::string_view name, uint64_t most = ~uint64_t{0});
const std::string& as_text(const Json& value, std::string_view name);

}  // namespace rdmakit
