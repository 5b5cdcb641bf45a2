#pragma once

#include "source/mad/pma_layouts.hpp"

namespace rdmakit {

class ClearPermit;
namespace ibfabricerr {
/// Defined with the `reset` command, so no other program can even link a Set.
ClearPermit permit_clearing();
}  // namespace ibfabricerr

/// Leave to change counters.
class ClearPermit {
  explicit ClearPermit() = default;
  friend ClearPermit ibfabricerr::permit_clearing();
};

/// What turns a query into a Set. There is no other way to send one.
struct CounterClear {
  ClearPermit permit;
  CounterBlock block;
  uint32_t mask;
};

}  // namespace rdmakit
