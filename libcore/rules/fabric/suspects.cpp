#include "rules/fabric/suspects.hpp"

#include "analysis/counters/link_down_limits.hpp"
#include "check/rule.hpp"
#include "model/fabric/planes.hpp"
#include "rules/fabric/ber_limits.hpp"

namespace rdmakit {

bool Suspects::operator()(const Sweep& sweep, PortRef port, const PortReadings& readings) {
  if (has_fault(sweep, port)) return true;
  if (readings.errors && port->rate) {
    if (!high_rates_in(*readings.errors, readings.fec, *port->rate).empty() ||
        weak_lane_in(*readings.errors, *port->rate))
      return true;
  }
  return port.peer() && has_errors(sweep, port);
}

bool Suspects::has_fault(const Sweep& sweep, PortRef port) {
  if (const FaultBook* book = book_ ? std::exchange(book_, {})() : nullptr) {
    constexpr std::array kinds{FindingKind::physical, FindingKind::flap, FindingKind::environment};
    for (const Fault& fault : book->faults) {
      for (const FaultPart& part : fault.parts) {
        const auto is_its_kind = [&](FindingKind kind) { return to_string(kind) == part.kind; };
        if (fault.closed || part.status == FaultStatus::closed || std::ranges::none_of(kinds, is_its_kind))
          continue;
        for (const Place& end : part.ends) with_faults_.insert(port_key_of(end));
      }
    }
  }
  if (plane_of(port) == 0) return with_faults_.contains({port.node()->guid, port->number});
  // A fault is of the whole cable.
  return std::ranges::any_of(with_faults_, [&](const PortKey& end) {
    if (!port.node()->is_switch()) return end.first == port.node()->guid;
    const NodeRef node = end.second == port->number ? sweep.topology->find_node(end.first) : NodeRef();
    return node && are_one_box(*node, *port.node());
  });
}

Delta<PortCounter> Suspects::delta_at(const Sweep& sweep, PortRef port) const {
  const PortRef before =
      earlier_ != nullptr ? earlier_->topology->find_port(port.node()->guid, port->number) : PortRef();
  return {before ? &earlier_->sample(before) : nullptr, sweep.sample(port)};
}

bool Suspects::has_errors(const Sweep& sweep, PortRef port) const {
  bool has_damage = false;
  Change downs;
  delta_at(sweep, port).for_each([&](PortCounter counter, const Change& change) {
    has_damage = has_damage || (change.count > 0 && describe(counter).info.symptom == Symptom::physical);
    if (counter == PortCounter::link_downed) downs = change;
  });
  // A flap is counted at both ends, and an adapter's total may be from its boot.
  const uint64_t fewest = downs.is_total && !(port.node()->is_switch() && port.peer().node()->is_switch())
                              ? LinkDownLimits::own_total
                              : 1;
  return has_damage ||
         (downs.count >= fewest &&
          delta_at(sweep, port.peer())[PortCounter::link_downed].value_or(Change()).count >= fewest);
}

}  // namespace rdmakit
