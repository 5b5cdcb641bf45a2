#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/triage/directory.hpp"
#include "analysis/triage/sequence.hpp"

namespace rdmakit {

std::set<std::string> devices_in_list(const Clue& adapters);

/// What the rules of a triage may look up. It refers to the incident.
class TriageFacts {
 public:
  explicit TriageFacts(const Incident& of);
  TriageFacts(const TriageFacts&) = delete;
  TriageFacts& operator=(const TriageFacts&) = delete;

  Clues with(Sign sign) const;
  Clues where(const std::function<bool(const Clue&)>& is_wanted) const;
  /// True also where the job's hosts are not known.
  bool is_of_job(const std::string& host) const { return hosts.empty() || hosts.contains(host); }
  bool has_failed() const { return !failures.empty() || (incident.job && incident.job->has_failed()); }
  bool began_with_crash() const { return first_ending != nullptr && is_crash(first_ending->sign); }
  /// Something was printed that may be an error, and that is not known.
  bool has_unknown_complaint() const {
    return !with(Sign::warning).empty() || !with(Sign::traceback).empty();
  }
  /// Whether something at that time can have begun the failure. True if either time is not known.
  bool is_in_time(std::optional<WallTime> time) const {
    return !time || !onset || (*time >= onset->from && *time <= onset->until);
  }

  const Incident& incident;
  const HostDirectory directory;
  std::vector<Clue> clues;  ///< With hosts in the place of addresses and ranks.
  std::set<std::string> hosts;
  Clues failures;  ///< The job's own.
  /// The first of those that say that a process has ended, if no complaint came before it.
  const Clue* first_ending = nullptr;
  /// Those that followed from no ending.
  Clues timeouts;
  std::set<std::string> hosts_in_timeouts;  ///< At either end.
  Clues first_timeouts;                     ///< Those that followed from no other.
  std::string silent_peer;
  /// When the failure's cause must have struck.
  std::optional<TimeSpan> onset;

 private:
  void join_peers_to_requests();
  void find_timeouts();
  std::optional<TimeSpan> find_onset() const;
};

}  // namespace rdmakit
