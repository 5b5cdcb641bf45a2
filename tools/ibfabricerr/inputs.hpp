#pragma once

#include "ibfabricerr/commands.hpp"
#include "model/fabric/state.hpp"
#include "store/state_file.hpp"

// What several commands read.
namespace rdmakit::ibfabricerr {

Plan counter_plan(const Settings& settings, const Output& output);
Thresholds load_thresholds(const Settings& settings);

/// The file behind --state, locked for the whole run.
class KeptState {
 public:
  KeptState(const Settings& settings, const Output& output);

  /// Null on the first run.
  const Sweep* last() const { return existed_ ? &state_.last : nullptr; }
  /// Throws UsageError if the sweep cannot follow this state.
  FabricState advanced_by(const Sweep& sweep) const;
  void save(const FabricState& state) const;

 private:
  const Settings& settings_;
  StateFile file_;
  FabricState state_;
  bool existed_ = false;
};

}  // namespace rdmakit::ibfabricerr
