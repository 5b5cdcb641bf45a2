#include <algorithm>

#include "model/port_counters.hpp"
#include "rules/grading.hpp"
#include "rules/host/draining.hpp"
#include "rules/host/families.hpp"
#include "rules/host/link_change.hpp"

namespace rdmakit {

// Damage on an Ethernet link.
namespace {

Sentences word_fec_errors(const Finding& finding) {
  return {fmt::format("{} {}", link_rises(finding), finding.measurements.front().counter->cause)};
}

constexpr Rule fec_errors_rule{
    .name = "fec_errors",
    .kind = FindingKind::physical,
    .fires =
        "With --state: an Ethernet link had errors that forward error correction could not repair. It is "
        "graded like bit_errors, by blocks where the driver counts those, and is info if the link went down "
        "meanwhile.",
    .matters = "Damaged packets are sent again, which stalls jobs, and the link may fail outright.",
    .advice = "Reseat and clean both ends of the cable; if it goes on, replace it.",
    .word = word_fec_errors,
    .cause = Cause::damage,
    .drains = is_more_than_stray,
    .drains_if_repeated = true,
    .closing = Closing::after_repair,
};

struct OwnSignal {
  std::optional<bool> has_errors;  ///< Nothing if the driver cannot tell.
};

Sentences word_crc_errors(const Finding& finding) {
  const auto has_errors = finding.detail_as<OwnSignal>().has_errors;
  if (!has_errors) return {link_rises(finding)};
  if (*has_errors)
    return {link_rises(finding) + " This link's own signal has errors too.",
            std::string(fec_errors_rule.advice)};
  return {
      link_rises(finding) +
          " This link's own signal has no errors, so a switch may have passed on frames that were damaged "
          "earlier.",
      "Look at the switches' counters for the link on which the damage starts, before you touch this cable."};
}

constexpr Rule crc_failures_rule{
    .name = "crc_failures",
    .kind = FindingKind::physical,
    .fires =
        "With --state: an Ethernet port received frames with a bad checksum. It is graded like bit_errors, "
        "so a few are only info. It drains no host whose own signal is clean.",
    .method =
        "Some switches pass damaged frames on, so this cable is blamed only if its signal has errors too. Up "
        "to two errors a minute are info.",
    .matters = "Damaged packets are sent again, which stalls jobs.",
    .advice =
        "Look at the switch's counters for where the damage starts. If it starts here, reseat and clean the "
        "cable.",
    .word = word_crc_errors,
    .cause = Cause::damage,
    .drains =
        [](const Finding& finding) {
          return is_more_than_stray(finding) && finding.measured("signal_errors").value != Value(false);
        },
    .closing = Closing::after_repair,
};

/// A stray error is within the specification, as it is on InfiniBand.
Severity grade_damage(const Measurement& rise) {
  return grade_between_checks(describe(PortCounter::symbol_errors).info, rise);
}

/// A link counts these while it goes down and comes up, when it passes no frames. One block that cannot be
/// repaired has many symbols.
Severity grade_signal(const LinkChange& change, const Measurements& blocks_then_symbols) {
  const bool went_down = change.interval.lost_carrier || change.rise_of({EthernetCounter::link_downs}) > 0U ||
                         !change.port.active();
  return went_down ? Severity::info : grade_damage(blocks_then_symbols.front());
}

void judge_damage(const LinkChange& change, Findings& findings) {
  const EthernetKey blocks{EthernetCounter::fec_uncorrectable_blocks};
  const EthernetKey symbols{EthernetCounter::symbol_errors};
  const Measurements signal = change.rises_of({blocks, symbols});
  if (!signal.empty())
    findings.push_back(change.finding(fec_errors_rule, grade_signal(change, signal), signal));
  const Measurements frames = change.rises_of({{EthernetCounter::crc_errors}});
  if (frames.empty()) return;
  // With FEC off, a driver's count of blocks stays 0 however bad the signal is.
  const bool sees_signal =
      change.rise_of(symbols) || (change.rise_of(blocks) && change.link.fec.value_or("off") != "off");
  const OwnSignal own{sees_signal ? std::optional(!signal.empty()) : std::nullopt};
  findings
      .emplace_back(change.finding(crc_failures_rule, grade_damage(frames[0]), frames,
                                   {{"signal_errors", own.has_errors}}))
      .detail = own;
}

Findings find_ethernet_errors(const HostFacts& facts) {
  Findings findings;
  for (const LinkInterval& interval : facts.link_intervals) judge_damage({facts, interval}, findings);
  return findings;
}

}  // namespace

const HostFamily ethernet_errors_family{{&crc_failures_rule, &fec_errors_rule}, find_ethernet_errors};

}  // namespace rdmakit
