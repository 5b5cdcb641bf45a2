#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/place.hpp"
#include "model/problem.hpp"
#include "model/severity.hpp"

// What one run of rdmaprobe has measured.
namespace rdmakit {

/// Of its JSON, which people keep.
constexpr unsigned probe_result_version = 1;

using AdapterId = uint32_t;

/// What a host's own rules say of the errors that a port counted during the run.
struct CountedErrors {
  Severity severity = Severity::info;
  std::string evidence;
};

/// One data port of one rank.
struct ProbedAdapter {
  uint32_t rank = 0;
  std::string host;
  std::string device;
  uint32_t port = 1;
  /// Only adapters with the same can reach each other: "RoCE v2 over IPv4".
  std::string network;
  bool has_many_paths = false;  ///< To one peer, as on a routed network.
  std::string address;
  uint16_t lid = 0;
  uint16_t mtu = 0;
  double gbps = 0;       ///< 0 if it is not known.
  std::string obstacle;  ///< Why it took no part.
  size_t rail = 0;
  std::vector<CountedErrors> errors;

  Place place() const;
};

enum ProbeSize : size_t { small_probe, large_probe };
using CountBySize = std::array<uint32_t, 2>;

/// What became of one flow's probes in one pass. They go one way, so a loss is on that way.
struct FlowTally {
  CountBySize sent{};  ///< Without those that the receiving process had no room for.
  CountBySize lost{};
  uint32_t unjudged = 0;
  /// The shortest time on the way, plus the difference of the two clocks. The probe may have arrived up to
  /// `slack` earlier than it was noticed.
  std::optional<int64_t> delay_ns;
  int64_t slack_ns = 0;

  uint32_t all_sent() const { return sent[small_probe] + sent[large_probe]; }
  uint32_t all_lost() const { return lost[small_probe] + lost[large_probe]; }
};

/// Probes whose headers are all the same, so that they take one path.
struct ProbeFlow {
  AdapterId from = 0;
  AdapterId to = 0;
  /// -1 or 1 if it leads to one of the two ranks before or after its own. Those on one side usually share the
  /// sender's leaf.
  int8_t near_side = 0;
  std::optional<uint8_t> routers;
  std::optional<FlowTally> first;  ///< None if either rank gave no account.
  std::optional<FlowTally> again;  ///< For a suspect, or a clean flow beside it.
  /// Its large probes count as lost, and never left. Once a router has told of a small MTU, Soft-RoCE holds
  /// them back on all paths to that peer.
  bool was_held_back = false;
  /// If it was traced: the address that each router answered from, or empty where none did.
  std::vector<std::string> hops;
};

/// One round of writes under load.
struct Transfer {
  AdapterId from = 0;
  AdapterId to = 0;
  bool is_retest = false;
  uint64_t bytes = 0;
  double seconds = 0;
  uint64_t verified_bytes = 0;
  bool is_corrupt = false;
  std::string error;

  double gbps() const { return seconds > 0 ? static_cast<double>(bytes) * 8 / seconds / 1e9 : 0; }
};

struct AbsentRank {
  uint32_t rank = 0;
  std::string host;  ///< Empty if that is not known.
  std::string cause;

  /// "rank 3 (gpu004)".
  std::string title() const;
};

struct ProbeRun {
  uint32_t ranks = 0;
  std::vector<ProbedAdapter> adapters;  ///< By rank.
  std::vector<std::string> rails;       ///< Their names.
  /// Pairs of rails that are known to be separate networks, so that nothing was sent between them.
  std::vector<std::pair<size_t, size_t>> separate_rails;
  bool may_cross_rails = true;  ///< As far as NCCL's settings go.
  std::vector<ProbeFlow> flows;
  bool had_load = false;
  std::vector<Transfer> transfers;
  std::vector<AbsentRank> absent;
  Problems problems;
};

/// A switch's interface, as a trace shows it.
Place address_place(std::string address);

}  // namespace rdmakit
