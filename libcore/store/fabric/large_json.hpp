#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "base/input_file.hpp"
#include "store/fabric/json_object.hpp"

namespace rdmakit {

/// It may throw UsageError.
using ObjectReader = std::function<void(const JsonObject&)>;

/// A top-level array that may be larger than memory.
struct LargeArray {
  std::string_view key;
  ObjectReader read_row;
};

/// parse_json() at simdjson's speed. After all rows, `read_head` gets the document with those arrays empty.
/// Throws UsageError with the file, the line and the cause.
void read_large_json(const InputFile& file, const std::vector<LargeArray>& arrays,
                     const ObjectReader& read_head);

}  // namespace rdmakit
