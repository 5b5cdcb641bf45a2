#include "base/text.hpp"
#include "report/fabric/naming.hpp"
#include "report/fabric/wording.hpp"

// The words for routes and for congestion.
namespace rdmakit {
namespace {

std::string destinations_of(const FabricFinding& finding) {
  if (finding.members.empty()) return fmt::format("this adapter (LID {})", whole_measure(finding, "lid"));
  FabricEnds adapters;
  for (const FabricEnds& member : finding.members) adapters.push_back(member[0].node);
  return fmt::format("{} ({})", counted(adapters.size(), "adapter"), some_ends(adapters, 3));
}

Sentences word_route_fault(const FabricFinding& finding, std::string_view what) {
  return {fmt::format("Packets for {} {} {}. It affects {}.", destinations_of(finding), what,
                      some_ends(finding.related, 4), counted(whole_measure(finding, "routes"), "route"))};
}

Sentences word_imbalance(const FabricFinding& finding) {
  const std::string worst =
      fmt::format("{} carries the routes to {} adapters, and its alternatives to about {:.0f} each.",
                  end_text(finding.measurements[0].at), with_commas(whole_measure(finding, "destinations")),
                  static_cast<double>(finding.measured("destinations_of_siblings").number().value_or(0)));
  if (finding.members.empty() && finding.sign == Sign::fewer_cables) {
    return {worst + " This switch has fewer cables to that neighbour than to others.",
            "If a cable between the two is missing, put it back."};
  }
  if (finding.members.empty()) return {worst};
  return {fmt::format("{} carry far more routes than their share. The worst: {}",
                      counted(finding.members.size(), "cable"), worst)};
}

const Measurement<FabricEnd>* measured_at(const FabricFinding& finding, PortRef port, std::string_view name) {
  const auto found =
      std::find_if(finding.measurements.begin(), finding.measurements.end(),
                   [&](const auto& each) { return each.at.port == port && each.name == name; });
  return found != finding.measurements.end() ? &*found : nullptr;
}

std::string victims_of(const FabricFinding& finding) {
  if (finding.members.empty()) return "";
  const Measurement<FabricEnd>* worst = nullptr;
  for (const auto& each : finding.measurements) {
    const bool is_victim = std::none_of(finding.related.begin(), finding.related.end(),
                                        [&](const FabricEnd& cause) { return cause.port == each.at.port; });
    if (is_victim && each.name == "stalled_share" &&
        (worst == nullptr || each.value.number() > worst->value.number()))
      worst = &each;
  }
  return fmt::format(" It holds up {}{}.", counted(finding.members.size(), "other port"),
                     worst != nullptr ? fmt::format(", for up to {} of the time", share_text(*worst)) : "");
}

Sentences word_congestion(const FabricFinding& finding) {
  const PortRef port = finding.related[0].port;
  const std::string receiver = node_text(port.peer().node());
  if (finding.sign == Sign::slow_receiver) {
    const auto* share = measured_at(finding, port, "stalled_share");
    const std::string wait =
        share != nullptr
            ? fmt::format("the port that feeds it was stalled {} of the time", share_text(*share))
            : counter_text(finding.measurements[0]);
    return {
        fmt::format("{} takes packets more slowly than they come: {}.{}", receiver, wait,
                    victims_of(finding)),
        "The cable is not at fault. Run 'rdmastat check' on that host, which looks at its PCIe link, and see "
        "what loads its memory."};
  }
  const size_t others = finding.related.size() - 1;
  return {
      fmt::format(
          "The link to {} is {} full{}.{}", receiver, share_text(*measured_at(finding, port, "utilization")),
          others == 0 ? ""
                      : fmt::format(", like {} of {}", counted(others, "other link"), node_text(port.node())),
          victims_of(finding)),
      port.peer().node()->is_switch() ? "More traffic is routed over it than it can carry. See whether "
                                        "'check --routes' finds uneven routes, "
                                        "or place the job on fewer switches."
                                      : "Several senders together send more than this adapter's link can "
                                        "carry, which only the job can change."};
}

}  // namespace

std::string share_text(const Measurement<FabricEnd>& share) {
  const double percent = 100 * static_cast<double>(share.value.number().value_or(0));
  return fmt::format("{:.{}f}%{}", percent, percent < 10 ? 1 : 0, share.is_lower_bound ? " or more" : "");
}

std::optional<Sentences> word_traffic_finding(const FabricFinding& finding) {
  using enum FabricRule;
  if (finding.is(route_loop)) return word_route_fault(finding, "go in a circle through");
  if (finding.is(route_hole)) return word_route_fault(finding, "have no route at");
  if (finding.is(route_dead_end))
    return word_route_fault(finding, "are sent to a link that is not active, at");
  if (finding.is(route_detour)) return word_route_fault(finding, "leave the shortest path at");
  if (finding.is(route_imbalance)) return word_imbalance(finding);
  if (!finding.is(congestion_root)) return std::nullopt;
  Sentences sentences = word_congestion(finding);
  if (const uint64_t unmeasured = whole_measure(finding, "unmeasured_ports"); unmeasured > 0) {
    sentences.evidence +=
        fmt::format(" The waiting of {} of that switch is not known, so the cause could be there.",
                    counted(unmeasured, "other port"));
    sentences.advice = "First check without a selection, and clear stuck counters with 'reset --saturated'.";
  }
  return sentences;
}

}  // namespace rdmakit
