#pragma once

#include <functional>

#include "rdmaprobe/launch/launch.hpp"
#include "rdmaprobe/wire/channel.hpp"
#include "source/host/device_list.hpp"

namespace rdmakit::probe {

/// The leader says something at least this often.
constexpr std::chrono::seconds heartbeat{2};

/// Opens this rank's adapters, joins the run over a connection from `connect`, and does as the leader says
/// until the run is over. Throws Failure.
void follow_leader(const Launch& launch, const PortSelection& selection, const Key& key,
                   const std::function<net::Socket()>& connect);

/// Tries each place at which the leader may be until one answers. Throws Failure.
net::Socket reach_leader(const Launch& launch, Seconds patience);

}  // namespace rdmakit::probe
