#pragma once

#include "base/input_file.hpp"
#include "model/triage/incident.hpp"

namespace rdmakit {

/// Reads the output of rdmaprobe --json. Throws UsageError. What that run lacked is added to `problems`.
ProbeResult parse_probe_result(const InputFile& file, Problems& problems);

}  // namespace rdmakit
