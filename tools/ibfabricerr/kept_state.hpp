#pragma once

#include <memory>

#include "ibfabricerr/options.hpp"
#include "model/fabric/state.hpp"
#include "model/fault.hpp"
#include "store/state_file.hpp"

namespace rdmakit::ibfabricerr {

/// The file behind --state, locked for the whole run.
class KeptState {
 public:
  KeptState(const SourceOptions& source, const Output& output);

  bool existed() const { return existed_; }
  /// It is empty on the first run, and not needed after advance().
  Sweep& last() { return before_.last; }
  const std::shared_ptr<FaultBook>& book() const { return book_; }

  /// Gives the sweep the state's names for its subnets. Throws UsageError if it cannot follow this state.
  void let_follow(Sweep& sweep) const;
  /// Works out the state that follows.
  const FabricState& advance(const Sweep& sweep);
  void save() const;

 private:
  const SourceOptions& source_;
  StateFile file_;
  FabricState before_;
  FabricState next_;
  std::shared_ptr<FaultBook> book_ = std::make_shared<FaultBook>();
  bool existed_ = false;
};

}  // namespace rdmakit::ibfabricerr
