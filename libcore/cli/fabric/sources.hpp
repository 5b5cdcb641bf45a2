#pragma once

#include "cli/fabric/fabric_options.hpp"
#include "cli/output.hpp"
#include "source/mad/live_subnets.hpp"

// From the command line and the host's own settings to a source, and a plan for it.
namespace rdmakit {

/// The chosen ports, with the name map.
ReadPlan plan_for(const FabricOptions& options, Data data, const Output& output);

/// The files, one for each subnet, or without any the live fabric. Nothing is touched before the first read.
std::unique_ptr<Source> open_source(const std::vector<std::string>& paths, const FabricOptions& options,
                                    const Output& output);
/// For what only a live fabric can do. The first has only the subnet of the best port.
std::unique_ptr<LiveSource> open_live_source(const FabricOptions& options, const Output& output);
std::unique_ptr<LiveSubnets> open_live_subnets(const FabricOptions& options, const Output& output);
/// These show a line on the terminal while the sweep takes long.
Sweep read_with_progress(LiveSource& live, const ReadPlan& plan);
Sweep read_with_progress(LiveSubnets& live, const ReadPlan& plan);

/// Throws Failure if names or GUIDs were asked for and none of them is in the sweep.
void require_a_match(const Sweep& sweep);
/// The same if any of them is not.
void require_every_match(const Sweep& sweep);

}  // namespace rdmakit
