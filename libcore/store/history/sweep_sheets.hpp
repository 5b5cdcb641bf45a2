#pragma once

#include "model/fabric/state.hpp"
#include "store/history/sheet.hpp"

namespace rdmakit {

/// A sweep, and the state after it, as numbers. Traffic stands apart so that it can be dropped first.
struct SweepSheets {
  /// A row is a port of either the sweep or the state.
  static constexpr size_t most_rows = 2 * Topology::most_ports;

  Sheet main;
  Sheet traffic;
};

/// Ports and texts keep the places that they have in `before`, so that little differs.
SweepSheets to_sheets(const Sweep& sweep, const FabricState& state, const SweepSheets& before);
const ColumnHints& traffic_hints();

/// These throw UsageError if the sheets are damaged. With an empty traffic sheet, those counters are absent.
Sweep sweep_in(const SweepSheets& sheets);
FabricState state_in(const SweepSheets& sheets);

}  // namespace rdmakit
