#pragma once

#include <string>

#include "cli/option.hpp"
#include "source/host/device_list.hpp"

namespace rdmakit {

/// The options that the tools for this host share.
Option sysroot_option(std::string& path);
/// DEV[/PORT]... and --exclude.
Options port_selection_options(PortSelection& selection);
Option device_timeout_option(Seconds& timeout);
Option every_option(std::optional<Seconds>& period);

}  // namespace rdmakit
