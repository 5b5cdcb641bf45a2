#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "base/input_file.hpp"
#include "store/fabric/json_value.hpp"

namespace rdmakit {

/// It may throw UsageError.
using ObjectReader = std::function<void(const JsonValue&)>;

/// A top-level array whose rows are handed over one by one, and not kept.
struct LargeArray {
  std::string_view key;
  ObjectReader read_row;
};

/// Parses a whole file with simdjson. After all rows, `read_head` gets the document with those arrays empty.
/// Throws UsageError with the file, the line and the cause.
void read_large_json(const InputFile& file, const std::vector<LargeArray>& arrays,
                     const ObjectReader& read_head);

}  // namespace rdmakit
