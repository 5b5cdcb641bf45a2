#include "analysis/host/pauses.hpp"
#include "rules/host/draining.hpp"
#include "rules/host/families.hpp"
#include "rules/host/link_change.hpp"

namespace rdmakit {

// Pauses on an Ethernet link, and the drops that they should prevent.
namespace {

struct Pauses {
  std::optional<unsigned> priority;  ///< Nothing for the whole link.
  std::optional<double> share;       ///< Of the time. Nothing if the driver only counts frames.
};

std::string paused_part(std::optional<unsigned> priority) {
  return priority ? fmt::format("priority {}", *priority) : "the whole link";
}

std::string paused_span(const Finding& finding, double share) {
  return fmt::format("for {:.0f}% of {}", share * 100, link_period(finding));
}

Sentences word_pause_frames(const Finding& finding) {
  return {
      fmt::format("{} That is enough to pause {} for a quarter of the time, but the driver does not tell how "
                  "long they lasted.",
                  link_rises(finding), paused_part(finding.detail_as<Pauses>().priority))};
}

Sentences word_slow_host(const Finding& finding) {
  const auto& [priority, share] = finding.detail_as<Pauses>();
  if (!share) return word_pause_frames(finding);
  return {fmt::format("{} paused {} of its switch port {}. This host is the slow side.", netdev_of(finding),
                      paused_part(priority), paused_span(finding, *share))};
}

struct CountedStorm {
  bool was_cut_off = false;
};

Sentences word_storm(const Finding& finding) {
  const std::string advice(describe(EthernetCounter::pause_storms).info.advice);
  const auto* storm = finding.detail_if<CountedStorm>();
  if (storm == nullptr) return {word_slow_host(finding).evidence, advice};
  return {fmt::format("{} This host kept its switch paused{}.", link_rises(finding),
                      storm->was_cut_off ? ", until the adapter turned its pauses off" : " for a long time"),
          advice};
}

constexpr Rule pause_storm_rule{
    .name = "pause_storm",
    .kind = FindingKind::congestion,
    .fires =
        "With --state: the adapter counted a pause storm, or this host paused a priority for 95% of the time "
        "since the last check. It is critical, or a warning if the adapter only warned of a storm.",
    .matters = "Nothing moves on that priority, and the pauses spread from switch to switch to other hosts.",
    .advice = "Look in this host's kernel log for PCIe, IOMMU and firmware errors.",
    .word = word_storm,
    .cause = Cause::congestion,
    .drains = is_critical,
    .closing = Closing::after_a_while,
};

constexpr Rule slow_host_rule{
    .name = "slow_host",
    .kind = FindingKind::congestion,
    .fires =
        "With --state: a port paused its switch for a quarter of the time since the last check. From 5% it "
        "is info.",
    .method =
        "Pauses are not judged over less than five seconds. Where their time stands still while their frames "
        "pour in, as in one unbroken pause on bnxt_en, the frames count. Pauses on ice, which counts frames "
        "but no time, are only info.",
    .matters =
        "This host takes data more slowly than it arrives, and the switch holds up other traffic meanwhile.",
    .advice =
        "Check the adapter's PCIe link, and that the application uses memory and GPUs near the adapter.",
    .word = word_slow_host,
    .cause = Cause::congestion,
    .closing = Closing::after_a_while,
};

Sentences word_slow_network(const Finding& finding) {
  const auto& [priority, share] = finding.detail_as<Pauses>();
  if (!share) return word_pause_frames(finding);
  return {fmt::format("The switch paused {} of {} {}. The network is the slow side.", paused_part(priority),
                      netdev_of(finding), paused_span(finding, *share)),
          finding.severity == Severity::critical ? "That is a pause storm. Look for a host that sends the "
                                                   "pauses, and at the switches' PFC watchdog for a deadlock."
                                                 : ""};
}

constexpr Rule slow_network_rule{
    .name = "slow_network",
    .kind = FindingKind::congestion,
    .fires =
        "With --state: the switch paused a port for a quarter of the time since the last check. From 5% it "
        "is info, and from 95% critical.",
    .matters =
        "The network cannot pass this host's data on, so its jobs wait. The cause is not on this host.",
    .advice =
        "Look for a host with the finding slow_host, and check that the switches mark with ECN before they "
        "pause.",
    .word = word_slow_network,
    .follows = {Cause::congestion},
    .drains = never,
    .closing = Closing::after_a_while,
};

struct LosslessDrops {
  std::optional<unsigned> priority;
  bool only_at_host = false;
  uint8_t pfc = 0;
};

Sentences word_lossless_drops(const Finding& finding) {
  const auto& [priority, only_at_host, pfc] = finding.detail_as<LosslessDrops>();
  const std::string rises = link_rises(finding);
  if (priority) {
    return {fmt::format("{} They are of {}, which has PFC.", rises, paused_part(priority)),
            only_at_host ? fmt::format("The port took them in, and this host did not keep up. {}",
                                       slow_host_rule.advice)
                         : ""};
  }
  if (pfc != 0)
    return {fmt::format("{} The driver does not tell their priority, and PFC is on for {}.", rises,
                        priorities_text(pfc))};
  return {rises + " The port sends pauses for the whole link, which should prevent that.",
          "If this network is meant to be lossless, check that the switch port obeys pauses."};
}

constexpr Rule lossless_discards_rule{
    .name = "lossless_discards",
    .kind = FindingKind::discard,
    .fires =
        "With --state: a port dropped packets of a priority that has PFC. It is info if the driver does not "
        "report the priority, or if the port pauses its whole link instead.",
    .matters = "PFC should prevent every such drop, and RDMA recovers slowly from one.",
    .advice =
        "Check that the switch port has PFC on the same priority, and that the adapter's buffer suits the "
        "cable's length.",
    .word = word_lossless_drops,
    .drains = never,
    .closing = Closing::after_a_while,
};

Sentences word_lossy_priority(const Finding& finding) {
  const Measurement& priority = finding.measured("priority");
  const uint64_t dropped = finding.measured("rx_port_discards").count();
  return {fmt::format("RDMA on {} runs on priority {}, which has no PFC. The priorities with PFC are {}.{}",
                      netdev_of(finding), priority.value.text(), priority.limit.text(),
                      dropped > 0 ? fmt::format(" The port dropped {} of it in {}.",
                                                counted(dropped, "packet"), link_period(finding))
                                  : "")};
}

constexpr Rule lossy_priority_rule{
    .name = "lossy_priority",
    .kind = FindingKind::config,
    .fires =
        "With --state: a port has PFC, and most of at least 1 GB of RDMA traffic took a priority without it. "
        "It is info unless packets were lost too.",
    .matters =
        "That traffic is dropped under load, although the network was set up to be lossless. The cable is "
        "not at fault.",
    .advice =
        "Set the job's traffic class to one that leads to a priority with PFC, with NCCL_IB_TC or "
        "UCX_IB_TRAFFIC_CLASS. For priority 3 that is often 106.",
    .word = word_lossy_priority,
    .drains = never,
    .closing = Closing::after_a_while,
};

void judge_priorities(const HostFacts& facts, const LinkChange& change, Findings& findings) {
  constexpr double least_bytes = 1e9;
  constexpr double far_more = 4;
  const BaselineEntry& now = facts.entry_of(change.interval.owner);
  const double rdma = traffic_between(change.interval.then->bytes, now.bytes).value_or(0);
  const uint8_t pfc = change.link.pfc.value_or(0);
  if (pfc == 0 || rdma < least_bytes) return;
  double lossless = 0;
  std::pair<double, unsigned> busiest;
  for (unsigned priority = 0; priority < ethernet_priorities; ++priority) {
    const auto sent = change.rise_of({EthernetCounter::tx_priority_bytes, priority});
    const auto received = change.rise_of({EthernetCounter::rx_priority_bytes, priority});
    const double bytes = static_cast<double>(sent.value_or(0)) + static_cast<double>(received.value_or(0));
    if ((pfc & 1U << priority) == 0) {
      busiest = std::max(busiest, {bytes, priority});
    } else if (sent && received) {
      lossless += bytes;
    } else {
      return;
    }
  }
  // TCP may well fill a priority without PFC. But then those with PFC have room for what RDMA has carried.
  if (std::min(rdma, busiest.first) <= far_more * lossless || far_more * busiest.first < rdma) return;
  const Measurements drops = change.rises_of({{EthernetCounter::rx_priority_discards, busiest.second}});
  const bool has_lost =
      std::ranges::any_of(rises_between(*change.interval.then, now),
                          [](const ErrorRise& rise) { return rise.info->blame == Blame::path; });
  findings.push_back(change.finding(lossy_priority_rule,
                                    has_lost || !drops.empty() ? Severity::warning : Severity::info, drops,
                                    {{"priority", busiest.second, priorities_text(pfc)}}));
}

void judge_storm_events(const LinkChange& change, Findings& findings) {
  const Measurements rises =
      change.rises_of({{EthernetCounter::pause_storms}, {EthernetCounter::pause_storm_warnings}});
  if (rises.empty()) return;
  const bool was_cut_off = change.rise_of({EthernetCounter::pause_storms}) > 0U;
  findings
      .emplace_back(
          change.finding(pause_storm_rule, was_cut_off ? Severity::critical : Severity::warning, rises))
      .detail = CountedStorm{was_cut_off};
}

/// The pauses that a port sends, or those that it receives.
struct PauseDirection {
  const Rule& rule;
  const Rule& in_a_storm;
  const char* share_name;
  EthernetCounter time;
  EthernetCounter frames;
};

// A storm reaches many hosts, and only the one that sends it is at fault.
constexpr PauseDirection pauses_sent{slow_host_rule, pause_storm_rule, "tx_paused_share",
                                     EthernetCounter::tx_pause_time, EthernetCounter::tx_pause_frames};
constexpr PauseDirection pauses_received{slow_network_rule, slow_network_rule, "rx_paused_share",
                                         EthernetCounter::rx_pause_time, EthernetCounter::rx_pause_frames};

void judge_pauses(const LinkChange& change, const PauseDirection& direction, Findings& findings) {
  constexpr double noticeable_share = 0.05;
  constexpr double storm_share = 0.95;
  // Some drivers refresh their counters only once a second.
  constexpr double shortest_interval = 5;
  const double seconds = change.seconds.value_or(0);
  if (seconds < shortest_interval) return;
  // Broadcom's adapters count a pause only when it ends, so an unbroken one leaves the time standing.
  const auto longest = largest_rise(change.delta, direction.time);
  if (longest && longest->count > 0) {
    const double share = longest->share_of(seconds);
    const bool is_storm = share >= storm_share;
    // Far more than the whole interval is a counter that has jumped.
    if (share < noticeable_share || longest->share_of(2 * seconds) == 1) return;
    const Severity severity = is_storm                     ? Severity::critical
                              : share >= heavy_pause_share ? Severity::warning
                                                           : Severity::info;
    findings.push_back(
        change.finding(is_storm ? direction.in_a_storm : direction.rule, severity, {},
                       {{direction.share_name, share, is_storm ? storm_share : heavy_pause_share},
                        {"priority", longest->key.priority}}));
    findings.back().detail = Pauses{longest->key.priority, share};
    return;
  }
  // Without a time, frames only bound it, and each is often cut short.
  constexpr double longest_pause_in_bits = 65535.0 * 512;
  const auto most = largest_rise(change.delta, direction.frames);
  const auto gbps = change.port.gbps();
  if (!most || !gbps ||
      static_cast<double>(most->count) * (longest_pause_in_bits / (*gbps * 1e9)) <
          heavy_pause_share * seconds)
    return;
  findings.push_back(change.finding(direction.rule, longest ? Severity::warning : Severity::info,
                                    change.rises_of({most->key}), {{"priority", most->key.priority}}));
  findings.back().detail = Pauses{most->key.priority};
}

void judge_discards(const LinkChange& change, Findings& findings) {
  const uint8_t pfc = change.link.pfc.value_or(0);
  bool counts_by_priority = false;
  for (const unsigned priority : priorities_in(pfc)) {
    const EthernetKey at_port{EthernetCounter::rx_priority_discards, priority};
    counts_by_priority = counts_by_priority || change.rise_of(at_port);
    const Measurements rises = change.rises_of({at_port, {EthernetCounter::rx_host_discards, priority}});
    if (rises.empty()) continue;
    findings.push_back(
        change.finding(lossless_discards_rule, Severity::warning, rises, {{"priority", priority}}));
    findings.back().detail = LosslessDrops{priority, change.rise_of(at_port).value_or(0) == 0};
  }
  const Measurements rises = change.rises_of({{EthernetCounter::rx_discards}});
  if ((pfc == 0 && change.link.sends_link_pause != true) || counts_by_priority || rises.empty()) return;
  // They may all be of a priority that is allowed to drop, unless there is none.
  const Severity severity = pfc == all_ones(ethernet_priorities) ? Severity::warning : Severity::info;
  findings.push_back(
      change.finding(lossless_discards_rule, severity, rises, {{"pfc_priorities", priorities_text(pfc)}}));
  findings.back().detail = LosslessDrops{.pfc = pfc};
}

Findings find_flow_control_faults(const HostFacts& facts) {
  Findings findings;
  for (const LinkInterval& interval : facts.link_intervals) {
    const LinkChange change(facts, interval);
    judge_storm_events(change, findings);
    judge_pauses(change, pauses_sent, findings);
    judge_pauses(change, pauses_received, findings);
    judge_discards(change, findings);
    judge_priorities(facts, change, findings);
  }
  return findings;
}

}  // namespace

const HostFamily flow_control_family{
    {&pause_storm_rule, &slow_host_rule, &slow_network_rule, &lossless_discards_rule, &lossy_priority_rule},
    find_flow_control_faults};

}  // namespace rdmakit
