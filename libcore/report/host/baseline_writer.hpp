#pragma once

#include "format/json_writer.hpp"
#include "model/host/baseline.hpp"

namespace rdmakit {

/// The members of a state file that follow its kind and version. source/host/baseline_file.cpp reads them.
void write_baseline(JsonWriter& json, const HostBaseline& baseline);

}  // namespace rdmakit
