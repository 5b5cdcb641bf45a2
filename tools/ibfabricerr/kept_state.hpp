#pragma once

#include "ibfabricerr/options.hpp"
#include "model/fabric/state.hpp"
#include "store/state_file.hpp"

namespace rdmakit::ibfabricerr {

/// The file behind --state, locked for the whole run.
class KeptState {
 public:
  KeptState(const SourceOptions& source, const Output& output);

  /// Null on the first run.
  const Sweep* last() const { return existed_ ? &before_.last : nullptr; }
  /// Works out the state that follows. Throws UsageError if the sweep cannot follow this one.
  const FabricState& advance(const Sweep& sweep);
  void save() const;

 private:
  const SourceOptions& source_;
  StateFile file_;
  FabricState before_;
  FabricState next_;
  bool existed_ = false;
};

}  // namespace rdmakit::ibfabricerr
