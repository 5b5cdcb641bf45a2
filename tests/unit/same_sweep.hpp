#pragma once

#include "report/fabric/common.hpp"
#include "store/fabric/snapshot.hpp"

namespace rdmakit::testing {

/// All that a sweep holds, as text that can be compared.
inline std::string snapshot_text(const Sweep& sweep) {
  Report report;
  describe_source(report, sweep);
  report.json = [&](JsonWriter& json) { write_snapshot(json, sweep); };
  Sink text;
  write_json(text, report);
  return text.contents();
}

}  // namespace rdmakit::testing
