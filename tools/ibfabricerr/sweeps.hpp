#pragma once

#include "ibfabricerr/commands.hpp"

// The sweep that a command judges, and what it is compared with.
namespace rdmakit::ibfabricerr {

/// Where this host's own port is not active, it reads what directed routes can, and says so in a gap.
Sweep read_what_is_possible(Source& source, const Plan& plan);

void require_one_baseline(const Settings& settings);

struct Sweeps {
  std::optional<Sweep> baseline;  ///< From -i or --since.
  Sweep now;
};
Sweeps read_sweeps(const Settings& settings, const Plan& plan, const Output& output);

}  // namespace rdmakit::ibfabricerr
