#pragma once

#include <string>
#include <vector>

#include "model/owners/resources.hpp"

namespace rdmakit {

/// Sums one device's objects by process and kernel module.
///
/// The kernel names the thread that made an object, and none once that has ended. Such an object goes to
/// the process that the other objects of its context lead to. Those of a process that has gone are left out.
std::vector<Holding> tally_objects(const std::string& device, const std::vector<RdmaObject>& objects,
                                   const ThreadFates& threads);

/// The same for every device of the views.
std::vector<Holding> tally_views(const std::vector<NamespaceView>& views, const ThreadFates& threads);

/// The devices whose objects could not be listed.
std::vector<std::string> uncounted_devices(const std::vector<NamespaceView>& views);
/// Adds a holding of unknown size for each process that has one of those devices open.
void add_uncounted_holdings(std::vector<Holding>& holdings, const std::vector<std::string>& uncounted,
                            const OpenDevices& open);

/// Gives a device's unattributed objects to the first of the processes that have it open more often than
/// their known contexts explain, if those are all in one cgroup. `open` must cover every process of the host.
void adopt_unattributed(std::vector<Holding>& holdings, const OpenDevices& open, const Census& census);

/// A problem for each holding whose holder is unknown.
Problems unattributed_problems(const std::vector<Holding>& holdings);

}  // namespace rdmakit
