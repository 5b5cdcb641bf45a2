#include <fmt/format.h>

#include "base/humanize.hpp"
#include "base/text.hpp"
#include "model/host/ethernet.hpp"
#include "report/host/measured.hpp"
#include "report/worded_finding.hpp"

namespace rdmakit {
namespace {

std::string link_period(const Measured& measured) {
  const auto seconds = measured["seconds"].value.number();
  return seconds ? "the last " + human_duration(Seconds(*seconds)) : "the time since the last check";
}

/// "On eth2, crc_errors +12 in the last 60 s."
std::string link_rises(const HostFinding& finding, const Measured& measured) {
  std::vector<std::string> rises;
  for (const HostMeasurement& each : finding.measurements) {
    if (each.counter != nullptr)
      rises.push_back(
          counter_text(each.name, measured.count(each.name), false, each.is_lower_bound, std::nullopt));
  }
  return fmt::format("On {}, {} in {}.", measured.text("netdev"), join(rises, ", "), link_period(measured));
}

std::string paused_part(const Measured& measured) {
  return measured["priority"].value.absent() ? "the whole link" : "priority " + measured.text("priority");
}

Sentences word_pauses(const HostFinding& finding, const Measured& measured) {
  const bool is_storm = rule_of(finding) == HostRule::pause_storm;
  const auto sent = measured["tx_paused_share"].value.number();
  const auto received = measured["rx_paused_share"].value.number();
  const std::string stalled_adapter(describe(EthernetCounter::pause_storms).info.advice);
  if (!sent && !received && is_storm) {
    return {fmt::format("{} This host kept its switch paused{}.", link_rises(finding, measured),
                        measured.count("pause_storms") > 0 ? ", until the adapter turned its pauses off"
                                                           : " for a long time"),
            stalled_adapter};
  }
  if (!sent && !received) {
    return {
        fmt::format("{} That is enough to pause {} for a quarter of the time, but the driver does not tell "
                    "how long they lasted.",
                    link_rises(finding, measured), paused_part(measured))};
  }
  const std::string span =
      fmt::format("for {:.0f}% of {}", static_cast<double>(sent.value_or(received.value_or(0))) * 100,
                  link_period(measured));
  if (sent) {
    return {fmt::format("{} paused {} of its switch port {}. This host is the slow side.",
                        measured.text("netdev"), paused_part(measured), span),
            is_storm ? stalled_adapter : ""};
  }
  return {fmt::format("The switch paused {} of {} {}. The network is the slow side.", paused_part(measured),
                      measured.text("netdev"), span),
          finding.severity == Severity::critical ? "That is a pause storm. Look for a host that sends the "
                                                   "pauses, and at the switches' PFC watchdog for a deadlock."
                                                 : ""};
}

Sentences word_crc_errors(const HostFinding& finding, const Measured& measured) {
  const std::string rises = link_rises(finding, measured);
  if (measured["signal_errors"].value.absent()) return {rises};
  if (measured.is_true("signal_errors"))
    return {rises + " This link's own signal has errors too.",
            std::string(describe(HostRule::fec_errors).advice)};
  return {
      rises +
          " This link's own signal has no errors, so a switch may have passed on frames that were damaged "
          "earlier.",
      "Look at the switches' counters for the link on which the damage starts, before you touch this cable."};
}

Sentences word_discards(const HostFinding& finding, const Measured& measured) {
  const std::string rises = link_rises(finding, measured);
  if (!measured["priority"].value.absent()) {
    const bool is_at_host = measured["rx_port_discards"].value.absent();
    return {fmt::format("{} They are of {}, which has PFC.", rises, paused_part(measured)),
            is_at_host ? fmt::format("The port took them in, and this host did not keep up. {}",
                                     describe(HostRule::slow_host).advice)
                       : ""};
  }
  if (measured.text("pfc_priorities") == "none")
    return {rises + " The port sends pauses for the whole link, which should prevent that.",
            "If this network is meant to be lossless, check that the switch port obeys pauses."};
  return {fmt::format("{} The driver does not tell their priority, and PFC is on for {}.", rises,
                      measured.text("pfc_priorities"))};
}

std::string payload_text(uint64_t mtu) {
  return Value(roce_mtu(static_cast<unsigned>(mtu))).text();
}

Sentences word_mtu(const Measured& measured) {
  const std::string own = payload_text(measured.count("mtu"));
  const std::string usual = payload_text(measured.count_limit("mtu"));
  return {fmt::format("The MTU of {} is {}, against {} on {}.{}", measured.text("netdev"),
                      measured.text("mtu"), measured.limit("mtu"),
                      counted(measured.count("peers"), "identical port"),
                      own == usual || own.empty() || usual.empty()
                          ? ""
                          : fmt::format(" Its RDMA packets carry {} bytes instead of {}.", own, usual))};
}

}  // namespace

Sentences word_ethernet_finding(const HostFinding& finding) {
  const Measured measured(finding);
  switch (rule_of(finding)) {
    case HostRule::mtu_mismatch:
      return word_mtu(measured);
    case HostRule::pfc_mismatch:
      return {fmt::format("The priorities with PFC are {} on {}, against {} on {}.",
                          measured.text("pfc_priorities"), measured.text("netdev"),
                          measured.limit("pfc_priorities"),
                          counted(measured.count("peers"), "identical port"))};
    case HostRule::lossless_discards:
      return word_discards(finding, measured);
    case HostRule::link_flap:
      return {link_rises(finding, measured)};
    case HostRule::crc_failures:
      return word_crc_errors(finding, measured);
    case HostRule::fec_errors:
      return {
          fmt::format("{} {}", link_rises(finding, measured), finding.measurements.front().counter->cause)};
    default:
      return word_pauses(finding, measured);
  }
}

}  // namespace rdmakit
