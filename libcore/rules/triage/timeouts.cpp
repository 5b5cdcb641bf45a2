// Requests that got no answer. Whoever prints one is a witness, so only their pattern can name a place.
#include <algorithm>

#include "base/text.hpp"
#include "rules/triage/families.hpp"

namespace rdmakit {
namespace {

constexpr Rule silent_host_rule{
    .name = "silent_host",
    .kind = FindingKind::unreachable,
    .fires =
        "Two or more hosts got no answer from one host, no timeout points elsewhere, and no process had "
        "ended. The cause is the network, and that host is drained.",
    .method =
        "A host that prints status 12, which means no answer, is only a witness. Status 5 and PyTorch's "
        "watchdog only follow from something else. A rank's host is known only from NCCL's start-up lines.",
    .matters = "Its adapter, its cable or its switch port has failed, or the host has hung.",
    .advice = "Run rdmastat check on that host, and look at its kernel log and its switch port.",
    .word = word_lead,
    .drains = drains_by_lead,
    .closing = Closing::not_kept,
};

constexpr Rule silent_path_rule{
    .name = "silent_path",
    .kind = FindingKind::unreachable,
    .fires =
        "Requests got no answer, and nothing tells which end or which link between them failed. The cause is "
        "the network.",
    .matters = "Either adapter, or any link on the way, can cause this.",
    .advice =
        "The fabric's history (--history), these hosts' snapshots (--hosts) or rdmaprobe on them and two "
        "good hosts (--probe) would decide.",
    .word = word_lead,
    .drains = never,
    .closing = Closing::not_kept,
};

constexpr Rule never_connected_rule{
    .name = "never_connected",
    .kind = FindingKind::config,
    .fires =
        "Requests got no answer from the start, or went to a link-local GID on RoCE. The cause is the "
        "configuration.",
    .matters = "A path that never worked is far more often set up wrongly than broken.",
    .advice =
        "In this order: a wrong GID index, rails that cannot reach each other, a partition, or the MTU. "
        "rdmans check on two of the hosts decides the first and third, and rdmaprobe the others.",
    .word = word_lead,
    .drains = never,
    .closing = Closing::not_kept,
};

/// Empty unless all that name a device name the same.
std::string common_device(const Clues& clues, std::string Clue::*member) {
  std::set<std::string> devices;
  for (const Clue* clue : clues) devices.insert(clue->*member);
  devices.erase("");
  return devices.size() == 1 ? *devices.begin() : "";
}

Lead timeout_lead(const TriageFacts& facts) {
  return {.clues = facts.timeouts, .is_explicable = true, .witnesses = hosts_of(facts.timeouts)};
}

Finding silent_host_finding(const TriageFacts& facts, const Clues& wave, const std::string& peer) {
  Clues accusing;
  std::ranges::copy_if(wave, std::back_inserter(accusing),
                       [&](const Clue* clue) { return clue->peer == peer && clue->host() != peer; });
  const std::string rail = common_device(accusing, &Clue::device);
  const std::string device = common_device(accusing, &Clue::peer_device);
  const bool is_host = accusing[0]->peer_is_host;
  Lead lead = timeout_lead(facts);
  lead.headline =
      fmt::format("{} lost {}{}{}{}.", counted(hosts_of(accusing).size(), "host"), peer,
                  device.empty() ? "" : " " + device, rail.empty() || rail == device ? "" : " on " + rail,
                  at_time(first_time_of(accusing)));
  lead.more = "It fell silent up to 30 s before that, and no line shows that a process had ended.";
  if (!is_host)
    lead.advice =
        "Find the host that has this address. Its start-up lines (NCCL_DEBUG=INFO), --hosts or --history "
        "would name it.";
  lead.witnesses.erase(peer);
  // That may have been the peer's end, or harmless.
  const bool has_stray_exception = std::ranges::any_of(facts.with(Sign::exception), [&](const Clue* each) {
    return each->host().empty() && precedes(*each, *accusing[0]);
  });
  if (has_stray_exception)
    lead.more = "Before that, a process printed an exception, and the log does not say on which host.";
  lead.drains = is_host && !has_stray_exception;
  if (is_host) lead.hosts = {peer};
  // A job may cross rails, so the witnesses' adapter does not name the peer's.
  return finding_of_lead(silent_host_rule, std::move(lead),
                         facts.directory.ends_of(is_host ? peer : "", device));
}

Finding silent_path_finding(const TriageFacts& facts, const Clues& wave) {
  constexpr size_t most_named = 3;
  std::set<std::string> pairs;
  std::set<std::string> ends;
  Lead lead = timeout_lead(facts);
  lead.strength = Strength::symptom;
  for (const Clue* clue : wave) {
    const std::string own = clue->host().empty() ? "an unnamed host" : clue->host();
    if (clue->peer.empty()) continue;
    pairs.insert(fmt::format("{} <-> {}", std::min(own, clue->peer), std::max(own, clue->peer)));
    ends.insert({own, clue->peer});
    if (clue->peer_is_host) lead.hosts.insert({clue->peer, clue->host()});
  }
  lead.hosts.erase("");
  // Each may also be at fault.
  lead.witnesses.clear();
  const std::string rail = common_device(wave, &Clue::device);
  const std::string how = (rail.empty() ? "" : " on " + rail) + at_time(first_time_of(wave));
  lead.headline = pairs.empty() ? fmt::format("{} got no answer{}, from a peer that the log does not name.",
                                              who(wave), how)
                                : fmt::format("Requests got no answer{}: {}.", how,
                                              some_of({pairs.begin(), pairs.end()}, most_named));
  lead.more = pairs.size() == 1 ? fmt::format("The fault is at {}, or on the path between them.",
                                              join({ends.begin(), ends.end()}, ", at "))
              : pairs.empty()
                  ? "Either end or the path between them has failed, or the peer's process had ended."
                  : "No one host is missed by several others and explains them all, so suspect a link or "
                    "switch between them.";
  return finding_of_lead(silent_path_rule, std::move(lead));
}

std::optional<Finding> never_connected_finding(const TriageFacts& facts) {
  const auto any = [&](const auto& test) { return std::ranges::any_of(facts.timeouts, test); };
  Lead lead = timeout_lead(facts);
  lead.cause = RootCause::configuration;
  lead.strength = Strength::suspect;
  lead.headline = fmt::format("{} never got an answer from a peer.", who(facts.timeouts));
  if (any([](const Clue* clue) { return clue->sign == Sign::never_answered; })) {
    lead.advice =
        "In this order: the security group lacks an outbound or inbound rule for all traffic to itself, the "
        "hosts are in different subnets, or the peer ended at its start. rdmaprobe on two of the hosts "
        "decides.";
  } else if (any([](const Clue* clue) { return clue->name != "EFA" && clue->gid.starts_with("fe80:"); })) {
    lead.more = "It used a link-local GID, which no router forwards.";
    lead.advice =
        "Unset NCCL_IB_GID_INDEX, or set the index that rdmastat gids shows. If that shows none, give the "
        "interface an address.";
  } else if (facts.with(Sign::never_worked).empty()) {
    return std::nullopt;
  }
  return finding_of_lead(never_connected_rule, std::move(lead));
}

Findings find_silence(const TriageFacts& facts) {
  const Clues& wave = facts.first_timeouts;
  if (wave.empty()) return {};
  const std::string& peer = facts.silent_peer;
  // All ranks turn to the first one first, so that one looks silent when nothing gets through.
  if (auto finding = never_connected_finding(facts)) return {std::move(*finding)};
  return {peer.empty() ? silent_path_finding(facts, wave) : silent_host_finding(facts, wave, peer)};
}

}  // namespace

const TriageFamily timeouts_family{{&silent_host_rule, &silent_path_rule, &never_connected_rule},
                                   find_silence};

}  // namespace rdmakit
