#include "analysis/host/ethernet_rules.hpp"

#include <algorithm>

#include "analysis/grading.hpp"
#include "analysis/host/health.hpp"
#include "analysis/host/pauses.hpp"
#include "model/port_counters.hpp"

namespace rdmakit {
namespace {

constexpr double noticeable_pause_share = 0.05;
constexpr double storm_pause_share = 0.95;
/// Some drivers refresh their counters only once a second.
constexpr double shortest_pause_interval = 5;

class LinkJudge {
 public:
  explicit LinkJudge(const LinkInterval& interval)
      : interval_(interval),
        end_{interval.port.device, interval.port.number},
        delta_(&interval.before, interval.link.totals) {}

  HostFindings judge() {
    judge_storm_events();
    judge_pauses(HostRule::slow_host, EthernetCounter::tx_pause_time, EthernetCounter::tx_pause_frames);
    judge_pauses(HostRule::slow_network, EthernetCounter::rx_pause_time, EthernetCounter::rx_pause_frames);
    judge_discards();
    judge_errors();
    judge_flaps_in_a_bond();
    return std::move(findings_);
  }

 private:
  using Rises = std::vector<Measurement<HostEnd>>;

  std::optional<uint64_t> rise_of(const EthernetKey& key) const {
    const auto change = delta_[key];
    return change && !change->is_total ? std::optional(change->count) : std::nullopt;
  }

  /// Those of the counters that rose.
  Rises rises_of(std::initializer_list<EthernetKey> keys) const {
    Rises rises;
    for (const EthernetKey& key : keys) {
      if (rise_of(key).value_or(0) == 0) continue;
      const CounterInfo& info = describe(key.counter).info;
      rises.push_back({.at = end_,
                       .name = std::string(info.name),
                       .value = rise_of(key),
                       .counter = &info,
                       .is_lower_bound = !delta_[key].value_or(Change()).exact(),
                       .seconds = interval_.seconds});
    }
    return rises;
  }

  void add(HostRule rule, Severity severity, std::vector<HostReading> readings, const Rises& rises = {}) {
    readings.push_back({"netdev", interval_.link.netdev});
    readings.push_back({"seconds", interval_.seconds});
    HostFinding& finding = findings_.emplace_back(host_finding(rule, severity, end_, std::move(readings)));
    finding.measurements.insert(finding.measurements.begin(), rises.begin(), rises.end());
    finding.weight = static_cast<double>(finding.measurements.front().value.number().value_or(0));
  }

  void judge_storm_events() {
    const Rises rises = rises_of({{EthernetCounter::pause_storms}, {EthernetCounter::pause_storm_warnings}});
    if (rises.empty()) return;
    add(HostRule::pause_storm,
        rise_of({EthernetCounter::pause_storms}) > 0U ? Severity::critical : Severity::warning, {}, rises);
  }

  void judge_pauses(HostRule rule, EthernetCounter time, EthernetCounter frames) {
    const double seconds = interval_.seconds.value_or(0);
    if (seconds < shortest_pause_interval) return;
    const std::string name = rule == HostRule::slow_host ? "tx_paused_share" : "rx_paused_share";
    if (const auto longest = largest_rise(delta_, time)) {
      const double share = longest->share_of(seconds);
      const bool is_storm = share >= storm_pause_share;
      // Far more than the whole interval is a counter that has jumped.
      if (share < noticeable_pause_share || longest->share_of(2 * seconds) == 1) return;
      // A storm reaches many hosts, and only the one that sends it is at fault.
      add(is_storm && rule == HostRule::slow_host ? HostRule::pause_storm : rule,
          is_storm                     ? Severity::critical
          : share >= heavy_pause_share ? Severity::warning
                                       : Severity::info,
          {{name, share, is_storm ? storm_pause_share : heavy_pause_share},
           {"priority", longest->key.priority}});
      return;
    }
    // Without a time, frames only bound it: each pauses for at most 65,535 times 512 bits, and is often cut
    // short.
    const auto most = largest_rise(delta_, frames);
    const auto gbps = interval_.port.gbps();
    if (!most || !gbps) return;
    const double longest_pause = 65535.0 * 512 / (*gbps * 1e9);
    if (static_cast<double>(most->count) * longest_pause >= heavy_pause_share * seconds)
      add(rule, Severity::info, {{"priority", most->key.priority}}, rises_of({most->key}));
  }

  void judge_discards() {
    const uint8_t pfc = interval_.link.pfc.value_or(0);
    bool counts_by_priority = false;
    for (const unsigned priority : priorities_in(pfc)) {
      const EthernetKey at_port{EthernetCounter::rx_priority_discards, priority};
      const EthernetKey at_host{EthernetCounter::rx_host_discards, priority};
      counts_by_priority = counts_by_priority || rise_of(at_port);
      if (const Rises rises = rises_of({at_port, at_host}); !rises.empty())
        add(HostRule::lossless_discards, Severity::warning, {{"priority", priority}}, rises);
    }
    const Rises rises = rises_of({{EthernetCounter::rx_discards}});
    if ((pfc == 0 && interval_.link.sends_link_pause != true) || counts_by_priority || rises.empty()) return;
    // They may all be of a priority that is allowed to drop, unless there is none.
    add(HostRule::lossless_discards,
        pfc == all_ones(ethernet_priorities) ? Severity::warning : Severity::info,
        {{"pfc_priorities", priorities_text(pfc)}}, rises);
  }

  /// A stray error is within the specification, as it is on InfiniBand.
  Severity grade(const Rises& rises) const {
    if (interval_.lost_carrier || rise_of({EthernetCounter::link_downs}) > 0U || !interval_.port.active())
      return Severity::info;
    Severity worst = Severity::info;
    for (const auto& rise : rises) {
      const auto count = static_cast<uint64_t>(rise.value.number().value_or(0));
      worst = std::max(
          worst, grade_rise(describe(PortCounter::symbol_errors).info, {count, false, interval_.seconds}));
    }
    return worst;
  }

  void judge_errors() {
    const EthernetKey blocks{EthernetCounter::fec_uncorrectable_blocks};
    const EthernetKey symbols{EthernetCounter::symbol_errors};
    const Rises signal = rises_of({blocks, symbols});
    if (!signal.empty()) add(HostRule::fec_errors, grade(signal), {}, signal);
    const Rises frames = rises_of({{EthernetCounter::crc_errors}});
    if (frames.empty()) return;
    // With FEC off, a driver's count of blocks stays 0 however bad the signal is.
    const bool sees_signal =
        rise_of(symbols) || (rise_of(blocks) && interval_.link.fec.value_or("off") != "off");
    add(HostRule::crc_failures, grade(frames),
        {{"signal_errors", sees_signal ? Value(!signal.empty()) : Value()}}, frames);
  }

  /// The port's own netdev is judged with its other counters, but a bond stays up while a member flaps.
  void judge_flaps_in_a_bond() {
    const Rises rises = rises_of({{EthernetCounter::link_downs}});
    if (rises.empty() || interval_.link.netdev == interval_.port.netdev || interval_.lost_carrier) return;
    const uint64_t count = rise_of({EthernetCounter::link_downs}).value_or(0);
    add(HostRule::link_flap,
        grade_rise(describe(PortCounter::link_downed).info, {count, false, interval_.seconds}), {}, rises);
  }

  const LinkInterval& interval_;
  HostEnd end_;
  Delta<EthernetKey> delta_;
  HostFindings findings_;
};

/// A physical port's MTU or PFC priorities.
struct LinkSetting {
  DataPort owner;
  std::string netdev;
  unsigned value = 0;
};

/// How a setting is compared and shown.
struct SettingRule {
  HostRule rule;
  const char* name;
  Value (*shown)(unsigned value);
  bool (*lacks)(unsigned value, unsigned usual);
};

bool are_link_peers(const DataPort& a, const DataPort& b) {
  return a.port == b.port ||
         (!model_key(*a.device).empty() && are_identical(a, b) && a.port->gbps() == b.port->gbps());
}

/// Identical adapters often serve different networks, such as storage, and each network has its own settings.
/// So only a port that is alone in having less than the others is a fault, or a bond's member beside its own
/// kind.
HostFindings find_odd_settings(const std::vector<LinkSetting>& links, const SettingRule& setting) {
  HostFindings findings;
  for (const LinkSetting& link : links) {
    std::map<unsigned, size_t> counts;
    std::optional<unsigned> better_in_its_bond;
    for (const LinkSetting& other : links) {
      if (!are_link_peers(link.owner, other.owner)) continue;
      ++counts[other.value];
      if (other.owner.port == link.owner.port && setting.lacks(link.value, other.value))
        better_in_its_bond = other.value;
    }
    // In a tie, the larger value wins.
    const auto commonest = std::max_element(counts.rbegin(), counts.rend(),
                                            [](const auto& a, const auto& b) { return a.second < b.second; });
    const unsigned usual = better_in_its_bond.value_or(commonest->first);
    const size_t peers = counts[usual];
    if (link.value == usual) continue;
    const bool is_alone = counts[link.value] == 1 && peers > 1 && setting.lacks(link.value, usual);
    findings.push_back(host_finding(
        setting.rule, is_alone || better_in_its_bond ? Severity::warning : Severity::info, link.owner.end(),
        {{setting.name, setting.shown(link.value), setting.shown(usual)},
         {"netdev", link.netdev},
         {"peers", peers}}));
  }
  return findings;
}

std::vector<std::pair<DataPort, const Ethernet*>> working_ethernet_ports(const JudgedHost& judged) {
  std::vector<std::pair<DataPort, const Ethernet*>> ports;
  for (const DataPort& each : judged.ports) {
    const auto& ethernet = each.port->ethernet;
    if (ethernet && each.port->active() && !judged.is_optional(*each.device))
      ports.emplace_back(each, &*ethernet);
  }
  return ports;
}

}  // namespace

HostFindings judge_link_interval(const LinkInterval& interval) {
  return LinkJudge(interval).judge();
}

HostFindings find_mismatched_mtu(const JudgedHost& judged) {
  std::vector<LinkSetting> links;
  for (const auto& [port, ethernet] : working_ethernet_ports(judged)) {
    if (const auto mtu = ethernet->mtu) links.push_back({port, port.port->netdev.value_or(""), *mtu});
  }
  return find_odd_settings(links,
                           {HostRule::mtu_mismatch, "mtu", [](unsigned mtu) { return Value(mtu); },
                            [](unsigned mtu, unsigned usual) { return roce_mtu(mtu) < roce_mtu(usual); }});
}

HostFindings find_mismatched_pfc(const JudgedHost& judged) {
  std::vector<LinkSetting> links;
  std::set<std::string> seen;  // Two devices may lead to one bond.
  for (const auto& [port, ethernet] : working_ethernet_ports(judged)) {
    for (const EthernetLink& link : ethernet->links) {
      if (link.pfc && seen.insert(link.netdev).second)
        links.push_back({port, link.netdev, link.pfc.value_or(0)});
    }
  }
  return find_odd_settings(links,
                           {HostRule::pfc_mismatch, "pfc_priorities",
                            [](unsigned bits) { return Value(priorities_text(static_cast<uint8_t>(bits))); },
                            [](unsigned bits, unsigned usual) { return (usual & ~bits) != 0; }});
}

}  // namespace rdmakit
