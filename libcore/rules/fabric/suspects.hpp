#pragma once

#include <set>

#include "model/delta.hpp"
#include "model/fabric/event.hpp"
#include "model/fabric/physical.hpp"
#include "model/fabric/sweep.hpp"
#include "model/fault.hpp"

namespace rdmakit {

/// The ports whose modules are worth reading, since a finding may name their cable or a fault already does.
class Suspects {
 public:
  /// With an `earlier` sweep, only new errors count. `book` is called when it is first needed, and may give
  /// null.
  explicit Suspects(const Sweep* earlier = nullptr, std::function<const FaultBook*()> book = {})
      : earlier_(earlier), book_(std::move(book)) {}

  bool operator()(const Sweep& sweep, PortRef port, const PortReadings& readings);

 private:
  bool has_fault(const Sweep& sweep, PortRef port);
  Delta<PortCounter> delta_at(const Sweep& sweep, PortRef port) const;
  bool has_errors(const Sweep& sweep, PortRef port) const;

  const Sweep* earlier_;
  std::function<const FaultBook*()> book_;
  std::set<PortKey> with_faults_;
};

}  // namespace rdmakit
