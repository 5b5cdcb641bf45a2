#include "base/text.hpp"
#include "report/fabric/naming.hpp"
#include "report/fabric/wording.hpp"

namespace rdmakit {
namespace {

using CounterMeasurement = Measurement<FabricEnd>;

/// Its cable's other end, even if only the expected cabling still has that.
NodeRef other_end(const FabricFinding& finding, PortRef port) {
  if (port.peer()) return port.peer().node();
  if (finding.ends.size() != 2) return {};
  return finding.ends[finding.ends[0].identity() == FabricEnd(port).identity() ? 1 : 0].node;
}

std::string end_evidence(const FabricFinding& finding, PortRef port) {
  std::vector<std::string> counts;
  bool on_receipt = true;
  for (const CounterMeasurement& each : finding.measurements) {
    if (each.at.port != port) continue;
    if (each.counter != nullptr) {
      counts.push_back(counter_text(each));
      on_receipt = on_receipt && each.counter->symptom == Symptom::physical;
    } else if (each.name == "stalled_share") {
      counts.push_back(fmt::format("stalled {} of the time", share_text(each)));
    } else if (each.name == "bit_error_rate") {
      counts.push_back(
          fmt::format("bit error rate about {:.0e}", static_cast<double>(each.value.number().value_or(0))));
    }
  }
  const NodeRef sender = other_end(finding, port);
  const bool is_plain = sender && sender != port.node() && finding.members.empty();
  const std::string where = !is_plain    ? "At " + port_text(port)
                            : on_receipt ? fmt::format("From {} to {}", short_node_text(sender, port.node()),
                                                       short_node_text(port.node(), sender))
                                         : "At " + short_node_text(port.node(), sender);
  return fmt::format("{}: {}.", where, join(counts, ", "));
}

const CounterMeasurement& largest_of(const FabricFinding& finding) {
  return *std::max_element(
      finding.measurements.begin(), finding.measurements.end(), [](const auto& a, const auto& b) {
        const auto rank = [](const CounterMeasurement& each) {
          return std::pair(each.counter != nullptr && each.counter->symptom != Symptom::echo,
                           each.value.number());
        };
        return rank(a) < rank(b);
      });
}

/// One line for a whole group, or the evidence of the one link that it has.
std::string summary_of(const FabricFinding& finding, std::string_view what) {
  const CounterMeasurement& most = largest_of(finding);
  if (!finding.ends.empty()) return fmt::format("{}. {}", what, counters_evidence(finding));
  return fmt::format("{} on {}; the highest count is {}.", what, counted(finding.members.size(), "link"),
                     counter_text(most));
}

std::string_view flap_reason(Sign sign) {
  switch (sign) {
    case Sign::between_switches:
      return " No boot or restart explains it.";
    case Sign::own_count:
      return " The adapter itself counted it, so it was not a reboot.";
    case Sign::other_rails:
      return " The host's other links did not go down as often, so it was not a reboot.";
    case Sign::too_often:
      return " Either the link flaps, or its far end restarts again and again.";
    default:
      return "";
  }
}

Sentences word_restart(const FabricFinding& finding) {
  if (finding.measurements[0].is_total) {
    const size_t others = finding.related.size() - 1;
    const std::string switches =
        end_text(finding.related[0]) + (others > 0 ? " and " + counted(others, "other switch") : "");
    return {summary_of(finding, fmt::format("Link-downs from restarts of {}", switches)),
            "Nothing. Their age is unknown."};
  }
  const std::string links = counted(finding.members.size(), "link");
  if (finding.sign == Sign::counters_restarted)
    return {
        fmt::format("{} of this switch went down and its counters were reset, so it has restarted.", links)};
  return {fmt::format("{} of this switch went down, so it has probably restarted.", links)};
}

Sentences word_link_down_discards(const FabricFinding& finding) {
  constexpr uint64_t many = 1000;
  const bool is_doubtful = largest_of(finding).value.number() >= many &&
                           finding.measured(describe(PortCounter::inactive_discards).info.name).absent();
  return {summary_of(finding, "Packets dropped during link-downs") +
          (is_doubtful ? " So many could also be from congestion." : "")};
}

std::string stuck_evidence(const FabricFinding& finding) {
  std::vector<std::string> stuck;
  for (const CounterMeasurement& each : finding.measurements)
    stuck.push_back(fmt::format("{} at {}", each.name, end_text(each.at)));
  return fmt::format("Stuck at its largest value, so new errors go unseen: {}.", join(stuck, ", "));
}

}  // namespace

std::string counters_evidence(const FabricFinding& finding) {
  std::vector<PortRef> ports;
  std::vector<std::string> sentences;
  for (const CounterMeasurement& each : finding.measurements) {
    const bool is_elsewhere = each.counter != nullptr && each.counter->symptom == Symptom::echo &&
                              !finding.is(FabricRule::damage_elsewhere);
    if (each.counter == nullptr || is_elsewhere) continue;
    if (std::count(ports.begin(), ports.end(), each.at.port) > 0) continue;
    ports.push_back(each.at.port);
    sentences.push_back(end_evidence(finding, each.at.port));
  }
  return join(sentences, " ");
}

std::optional<Sentences> word_counter_finding(const FabricFinding& finding,
                                              const std::vector<std::string>& hosts) {
  using enum FabricRule;
  const auto summary = [&](std::string_view what) { return Sentences{summary_of(finding, what)}; };
  const bool is_info = finding.severity == Severity::info && !finding.acknowledged;
  if (finding.is(link_flap) && finding.sign == Sign::unwitnessed) {
    return Sentences{
        counters_evidence(finding) + " Either the link flapped, or the switch at its other end restarted.",
        "Check the whole fabric before you touch the cable, since that shows which it was."};
  }
  if (finding.is(link_flap)) {
    const uint64_t repeated = whole_measure(finding, "flaps_in_a_day");
    return Sentences{
        counters_evidence(finding).append(flap_reason(finding.sign)) +
        (repeated > 0 ? fmt::format(" That makes {} within a day.", counted(repeated, "flap")) : "")};
  }
  if (finding.is(switch_restart)) return word_restart(finding);
  if (finding.is(host_reboot)) {
    return summary(hosts.empty()
                       ? "Reboots"
                       : "Reboots of " + (hosts.size() > 1 ? counted(hosts.size(), "host") : hosts[0]));
  }
  if (finding.is(link_down_unknown)) return summary("Link-downs that may be flaps or reboots");
  if (finding.is(link_down_discards)) return word_link_down_discards(finding);
  if (finding.is(counter_stuck)) return Sentences{stuck_evidence(finding)};
  if (finding.is(traffic_counter_stuck)) {
    return Sentences{fmt::format("A counter that fills up in ordinary use is stuck on {}.",
                                 counted(std::max<size_t>(finding.members.size(), 1), "link"))};
  }
  if (is_info && finding.is(transmit_wait))
    return summary(finding.measured("stalled_share").absent() ? "Ordinary waiting"
                                                              : "Waiting and stalls with no common cause");
  if (is_info && finding.is(relay_errors))
    return summary("Packets dropped for lack of a route, as when a host is down");
  if (is_info && finding.is(management_drops)) return summary("Dropped management packets");
  if (is_info && finding.is(damage_elsewhere))
    return summary("Packets that were damaged on an earlier cable");
  if (!finding.is(bit_errors) && !finding.is(discards) && !finding.is(config_errors) &&
      !finding.is(transmit_wait) && !finding.is(relay_errors) && !finding.is(management_drops) &&
      !finding.is(damage_elsewhere))
    return std::nullopt;
  const std::string watch = "Nothing yet. See with -i, --since or --state whether it goes on rising.";
  if (finding.ends.empty()) return Sentences{summary_of(finding, "A few old drops"), watch};
  const bool follows_flap = finding.is(discards) && finding.sign != Sign::none;
  return Sentences{counters_evidence(finding),
                   is_info        ? watch
                   : follows_flap ? "A link drops packets while it is down, so fix the flap first."
                                  : std::string(largest_of(finding).counter->advice)};
}

}  // namespace rdmakit
