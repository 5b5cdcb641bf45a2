#include "analysis/fabric/facts.hpp"

namespace rdmakit {
namespace {

void measure_waits(const Facts& facts, PortRef port, FabricFinding& finding) {
  const Delta delta = facts.delta(port);
  const auto waits = delta[PortCounter::xmit_wait];
  if (!waits || waits->is_total) return;
  const CounterInfo& info = describe(PortCounter::xmit_wait).info;
  const Value allowed = facts.check.thresholds[PortCounter::xmit_wait].allowed_in(delta.seconds());
  finding.measurements.push_back(
      {port, std::string(info.name), waits->count, allowed, &info, false, !waits->exact(), delta.seconds()});
  if (!allowed.absent() && waits->count > allowed.number()) finding.severity = Severity::warning;
  if (const Sending sending = facts.stalls().sending(port); sending.share_is_known && !waits->blind) {
    finding.measure(port, "stalled_share", sending.stalled);
    finding.measurements.back().is_lower_bound = !waits->exact();
  }
}

}  // namespace

FabricFindings find_congestion(const Facts& facts) {
  const Selection& selected = facts.sweep.selected;
  FabricFindings findings;
  for (const auto& [port, root] : facts.stalls().roots()) {
    if (!selected.contains(port) && !selected.contains_any(root.victims)) continue;
    FabricFinding& finding =
        findings.emplace_back(FabricRule::congestion_root, Severity::info, ends_of(link_of(port)));
    const Sending sending = facts.stalls().sending(port);
    finding.sign =
        sending.is_full() || port.peer().node()->is_switch() ? Sign::full_link : Sign::slow_receiver;
    finding.related = {port};
    finding.related.insert(finding.related.end(), root.full_siblings.begin(), root.full_siblings.end());
    for (const FabricEnd& cause : finding.related) {
      measure_waits(facts, cause.port, finding);
      if (const auto share = facts.stalls().sending(cause.port).utilization)
        finding.measure(cause, "utilization", share);
    }
    if (root.unmeasured_exits > 0) finding.measure(port, "unmeasured_ports", root.unmeasured_exits);
    for (const PortRef victim : root.victims) {
      if (!selected.contains(victim)) continue;
      finding.members.push_back({victim});
      measure_waits(facts, victim, finding);
    }
    finding.weight = static_cast<double>(finding.members.size());
  }
  return findings;
}

}  // namespace rdmakit
