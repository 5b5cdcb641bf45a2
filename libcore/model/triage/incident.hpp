#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/fabric/sweep.hpp"
#include "model/fleet/fleet.hpp"
#include "model/triage/clue.hpp"

// All that was read about one job.
namespace rdmakit {

struct Job {
  std::string id;
  std::string user;
  std::string state;
  std::optional<WallTime> start;
  std::optional<WallTime> end;  ///< None while it runs.
  std::string nodes;            ///< A hostlist.

  bool has_failed() const { return end && state != "COMPLETED" && state != "COMPLETING"; }
};

/// A fault of a history, or a link that went down and made none.
struct FabricTrouble {
  std::optional<uint64_t> fault;
  std::string rule;
  Places ends;
  Places places;  ///< All that it touches.
  std::string evidence;
  std::string advice;
  WallTime since;
  std::optional<WallTime> until;
  /// When it may have broken connections. Each is the time between two sweeps.
  std::vector<TimeSpan> blows;
  bool can_lose_packets = true;
  bool is_down = false;
  bool drains = false;
};

struct FabricPast {
  std::string path;
  bool was_named = false;  ///< Otherwise it is the timer's, which may be of another fabric than the job's.
  TimeSpan recorded;
  /// The fabric shortly before the failure, with the cables that were lost.
  Sweep places;
  std::vector<FabricTrouble> troubles;
};

/// What the rules of hosts or of a probe have found.
struct OtherFinding {
  std::string rule;
  std::string kind;
  Places ends;
  std::vector<std::string> hosts;
  std::string evidence;
  std::string advice;
  bool drains = false;
};

struct ProbeResult {
  struct Path {
    Lid from = 0;
    Lid to = 0;
    uint64_t sent = 0;
    uint64_t lost = 0;
  };

  std::string path;
  std::vector<OtherFinding> findings;  ///< Above info.
  std::vector<Path> paths;             ///< On InfiniBand.
  std::vector<std::pair<std::string, Place>> addresses;
};

struct Incident {
  std::optional<Job> job;
  std::vector<std::string> nodes;  ///< Empty if only the logs tell.
  std::optional<TimeSpan> span;
  Logs logs;
  std::optional<FabricPast> fabric;
  std::string fleet_path;
  std::optional<Fleet> fleet;
  std::optional<ProbeResult> probe;
  /// How far local time is ahead of UTC, which containers often keep.
  WallClock::duration local_offset{};
  Problems problems;
};

}  // namespace rdmakit
