#pragma once

#include <vector>

#include "model/fabric/sweep_builder.hpp"

namespace rdmakit {

// What libibnetdisc and ibqueryerrors write on stderr, which is their only word of a failure.

struct LostSmp {
  std::vector<PortNumber> route;
  std::string route_text;
  uint64_t attribute = 0;
  PortNumber port = 0;
  std::string reason;
};

/// `query_smp.c:186; umad (DR path slid 0; dlid 0; 0,1,3 Attr 0x11:0) bad status 110; Connection timed out`
std::optional<LostSmp> parse_lost_smp(std::string_view line);
/// The gap for a lost SMP when there is no topology to follow its route through.
Gap unlocated_gap(const LostSmp& lost);

/// `ibwarn: [7] print_errors: IB_GSI_PORT_COUNTERS query failed on leaf01, Lid 4 port 1`
std::optional<Gap> parse_failed_query(std::string_view line);

/// Whether the line is one that any tool may print while it discovers the fabric: a warning, a progress line
/// or a lost SMP. The last becomes a gap.
bool read_discovery_message(std::string_view line, SweepBuilder& builder);
/// Where `ibwarn: [7] ` starts in the line, unless that is part of a node's name.
size_t find_ibwarn(std::string_view line);

}  // namespace rdmakit
