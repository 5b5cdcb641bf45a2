#pragma once

#include <functional>
#include <memory>
#include <string>

#include "ibfabricerr/criteria.hpp"

namespace rdmakit::ibfabricerr {

struct StoreOptions {
  std::string state_to_import;
  uint64_t history_size = uint64_t{1} << 30;
  bool rediscover = false;
};

/// A sweep of the whole fabric that has been added to a history with its faults.
struct Recording {
  std::unique_ptr<Readings> readings;
  FabricVerdict verdict;
  Problems earlier_problems;  ///< Those of the sweep before.
  bool is_stored = false;     ///< Otherwise the setbacks say why not.
};

/// Is handed the raw sweep and the state after it as soon as both are known, so that work on them can go on
/// beside the rest. It is called on another thread.
using OnTotals = std::function<void(std::shared_ptr<const Sweep>, std::shared_ptr<const FabricState>)>;

/// A history that is damaged is set aside, and a new one goes on from what can still be read of it.
Recording record_sweep(const SourceOptions& source, const StoreOptions& options, const Criteria& criteria,
                       Setbacks& setbacks, const Output& output, const OnTotals& on_totals);

}  // namespace rdmakit::ibfabricerr
