#pragma once

#include "analysis/fabric/facts.hpp"
#include "format/json_writer.hpp"
#include "model/fault.hpp"
#include "report/findings_prose.hpp"

namespace rdmakit {

/// The faults of a history that were open within some time.
struct FaultTimes {
  TimeSpan span;
  uint64_t sweeps = 0;
  Faults faults;
};

/// What the front panel calls the port. Empty if that is not known, or is only its number.
std::string panel_label(PortRef port);

/// What the scripts of the map need. page/fabric.js describes it. The first `anchored` of the findings have
/// a passage on the page.
void write_map_data(JsonWriter& json, const Facts& facts, const std::vector<Paragraph>& findings,
                    size_t anchored, const std::optional<FaultTimes>& past);

}  // namespace rdmakit
