#pragma once

#include "report/findings.hpp"

namespace rdmakit {

FieldTable<const FindingRow*> gate_fields();

/// Makes a check's report fail only for what drains a host, and say why in one line that a scheduler can
/// show.
Report as_gate(Report check, const Findings& findings, bool has_devices);

}  // namespace rdmakit
