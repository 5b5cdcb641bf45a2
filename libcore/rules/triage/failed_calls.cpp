// Requests and calls that failed for a reason of their own, and not for want of an answer.
#include <algorithm>
#include <array>
#include <map>

#include "model/completion_status.hpp"
#include "rules/triage/families.hpp"

namespace rdmakit {
namespace {

constexpr Rule request_failed_rule{
    .name = "request_failed",
    .kind = FindingKind::degraded,
    .fires =
        "A request ended with another status than 12 or 5. Status 4 is the fault of the host that prints it, "
        "which is drained, or of the configuration if most hosts do. Statuses 1 and 9 are that of the "
        "configuration, and most others of the job.",
    .matters = "Its queue pair is then dead, and the peer's next request gets no answer.",
    .advice = "rdmastat explain describes each status.",
    .word = word_lead,
    .drains = drains_by_lead,
    .closing = Closing::not_kept,
};

constexpr Rule setup_failed_rule{
    .name = "setup_failed",
    .kind = FindingKind::config,
    .fires =
        "A process could not connect a queue pair or lock memory, or the hosts do not match. The cause is "
        "the configuration.",
    .matters = "The job fails before it has sent anything, and would on any cable.",
    .advice = "Run rdmans check where the job runs.",
    .word = word_lead,
    .drains = never,
    .closing = Closing::not_kept,
};

struct SetupError {
  Sign sign;
  std::string_view error;  ///< Empty for any.
  std::string_view what;
  std::string_view advice;
};

// clang-format off
constexpr auto setup_errors = std::to_array<SetupError>({
  {Sign::cannot_connect, "No data available", "has no GID at the index that it uses",
   "In this order: NCCL_IB_GID_INDEX is wrong for that host, or its interface has no address. rdmastat gids there decides."},
  {Sign::cannot_connect, "Invalid argument", "could not connect to its peer's GID",
   "In this order: one end uses an empty GID, one uses IPv4 and the other IPv6, or InfiniBand met RoCE. rdmastat gids on both decides."},
  {Sign::cannot_connect, "Connection timed out", "got no answer to ARP for its peer's GID",
   "In this order: the two are on rails that cannot reach each other (set NCCL_CROSS_NIC=0), the GID is link-local, or the peer's link is down. rdmaprobe decides."},
  {Sign::cannot_connect, "Network is unreachable", "has no route to its peer's GID",
   "In this order: that interface lacks a route to the other subnets, or NCCL chose an adapter that is not for jobs. rdmastat check there decides."},
  {Sign::cannot_connect, "No such device", "uses a GID whose interface is in another network namespace",
   "Give the pod that interface, or choose the GID of its own. rdmans check in the pod decides."},
  {Sign::cannot_connect, "", "could not connect a queue pair",
   "In this order: a wrong GID index, rails that cannot reach each other, or InfiniBand met RoCE. rdmans check on both hosts decides."},
  {Sign::cannot_register, "Bad address", "could not register a GPU's memory",
   "In this order: nvidia_peermem is not loaded and dma-buf is not used, or the memory is from CUDA's virtual memory API. rdmastat check there decides the first."},
  {Sign::cannot_register, "", "could not lock memory",
   "In this order: the job's limit on locked memory is low, a cgroup limits its RDMA objects, or the pages cannot be pinned. rdmans check in the job decides."},
  {Sign::layers_differ, "", "paired an InfiniBand adapter with an Ethernet one",
   "Set NCCL_IB_HCA to the adapters of one kind. rdmans check shows which NCCL would take."},
  {Sign::versions_differ, "", "has another version of NCCL than its peers", "Give all hosts the same image and library path."},
  {Sign::gid_unreadable, "", "could not read a GID",
   "In this order: the pod sees only some of the GIDs, or the index is wrong. rdmastat gids in the pod decides."},
});
// clang-format on

void add_setup_errors(const TriageFacts& facts, Findings& findings) {
  std::map<const SetupError*, Clues> by_error;
  for (const Clue* clue : facts.failures) {
    const auto* error = std::ranges::find_if(setup_errors, [&](const SetupError& each) {
      return each.sign == clue->sign && (each.error.empty() || each.error == clue->text);
    });
    if (error != setup_errors.end()) by_error[error].push_back(clue);
  }
  // An empty GID is the fault of its own host, and the others only meet it.
  const bool has_empty_gid = by_error.contains(setup_errors.data());
  for (const auto& [error, clues] : by_error) {
    const bool is_late = facts.first_ending != nullptr && precedes(*facts.first_ending, *clues[0]);
    Lead lead{
        .cause = RootCause::configuration,
        .strength = is_late                                         ? Strength::possible
                    : has_empty_gid && error != setup_errors.data() ? Strength::suspect
                                                                    : Strength::inferred,
        .headline = fmt::format(
            "{} {}.", hosts_of(clues).size() > 1 ? "Each of " + who(clues) : who(*clues[0]), error->what),
        .advice = std::string(error->advice),
        .clues = clues,
        .explains_timeouts = true};
    if (clues[0]->peer_gid == "::") {
      lead.more = "The peer's GID is empty, so the wrong index or the missing address is the peer's.";
    } else if (!clues[0]->gid.empty() && !clues[0]->peer_gid.empty()) {
      lead.more = fmt::format("Its own GID is {}, and the peer's {}.", clues[0]->gid, clues[0]->peer_gid);
    }
    findings.push_back(finding_of_lead(setup_failed_rule, std::move(lead)));
  }
}

Finding status_finding(const TriageFacts& facts, const CompletionStatus& status, const Clues& clues) {
  const std::set<std::string> hosts = hosts_of(clues);
  Lead lead{.cause = RootCause::job,
            .strength = Strength::stated,
            .headline = fmt::format("A request of {} ended with status {}{}.",
                                    hosts.size() > 1 ? "each of " + who(clues) : who(*clues[0]),
                                    status.number, at_time(first_time_of(clues))),
            .more = std::string(status.meaning),
            .advice = std::string(status.advice),
            .clues = clues,
            .hosts = hosts,
            .explains_timeouts = true};
  Places ends;
  if (status.number == local_protection || status.number == fatal_error || status.number == general_error) {
    const bool is_usual = hosts.size() > 1 && 2 * hosts.size() > facts.hosts.size();
    lead.cause = is_usual ? RootCause::configuration : RootCause::host;
    lead.drains = !is_usual;
    for (const std::string& host : hosts) ends.push_back(fleet_place(host));
  } else {
    // These tell of the peer, whose own line says more if there is one.
    lead.strength = Strength::inferred;
    lead.is_explicable = true;
    lead.witnesses = hosts;
    for (const Clue* clue : clues) {
      if (clue->peer_is_host) lead.hosts.insert(clue->peer);
    }
    if (status.number == wrong_length || status.number == invalid_request)
      lead.cause = RootCause::configuration;
    if (status.number == remote_operation) lead.cause = RootCause::host;
    if (!clues[0]->peer.empty()) lead.more += fmt::format(" The peer was {}.", clues[0]->peer);
  }
  return finding_of_lead(request_failed_rule, std::move(lead), ends);
}

Findings find_failed_calls(const TriageFacts& facts) {
  Findings findings;
  add_setup_errors(facts, findings);
  for (const CompletionStatus& status : completion_statuses()) {
    const Clues clues = facts.where([&](const Clue& clue) {
      const bool is_late = (facts.first_ending != nullptr && precedes(*facts.first_ending, clue)) ||
                           (!facts.timeouts.empty() && !facts.is_in_time(clue.time));
      const bool is_unrelated =
          clue.is_of_system && (!facts.is_of_job(clue.host()) || !facts.is_in_time(clue.time));
      return clue.status == status.number && !clue.is_timeout() && !is_late && !is_unrelated;
    });
    if (!clues.empty() && status.where != "none") findings.push_back(status_finding(facts, status, clues));
  }
  return findings;
}

}  // namespace

const TriageFamily failed_calls_family{{&request_failed_rule, &setup_failed_rule}, find_failed_calls};

}  // namespace rdmakit
