#pragma once

#include "base/input_file.hpp"
#include "format/json_writer.hpp"
#include "model/fabric/sweep.hpp"

// A snapshot is the JSON of `ibfabricerr sweep`. Every later release must open it.
namespace rdmakit {

/// The members that follow the head that all JSON output has.
void write_snapshot(JsonWriter& json, const Sweep& sweep);
/// Throws UsageError with the file, line and cause.
Sweep parse_snapshot(const InputFile& file);

}  // namespace rdmakit
