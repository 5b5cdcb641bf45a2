#pragma once

#include "model/fleet/fleet.hpp"
#include "rdmastat/host_check.hpp"

namespace rdmakit::rdmastat {

struct HostSurvey {
  FleetHost host;
  HostSnapshot reading;
};

/// All that a snapshot holds, but for the neighbours. It only looks at the state, which is the usual one of
/// the host's tree unless the settings name another.
HostSurvey survey_host(const CheckSettings& settings, const Output& output);

}  // namespace rdmakit::rdmastat
