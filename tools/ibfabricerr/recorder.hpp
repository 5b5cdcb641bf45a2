#pragma once

#include <functional>
#include <memory>
#include <string>

#include "ibfabricerr/readings.hpp"

namespace rdmakit::ibfabricerr {

struct StoreOptions {
  std::string state_to_import;
  uint64_t history_size = uint64_t{1} << 30;
  bool rediscover = false;
};

/// Reads the whole fabric and adds it to the history, which keeps nothing until it is committed. The readings
/// have the plan's selection. `on_totals` is handed the raw sweep and the state after it as soon as both are
/// known, so that work on them can go on beside the rest.
Readings store_sweep(const SourceOptions& source, const StoreOptions& options, const ReadPlan& plan,
                     const Output& output,
                     const std::function<void(const Sweep&, std::shared_ptr<const FabricState>)>& on_totals);

}  // namespace rdmakit::ibfabricerr
