#pragma once

#include <unordered_map>
#include <vector>

#include "model/owners/owner.hpp"

namespace rdmakit {

/// Every container, job and network namespace of the census, and the host, whether or not they use RDMA.
/// They come in a stable order, without devices.
std::vector<Owner> group_into_owners(const Census& census);

/// The position of each process's owner.
std::unordered_map<Pid, size_t> owners_by_pid(const std::vector<Owner>& owners);

/// Drops the holdings of processes that started after the census. They are the next run's.
void drop_ownerless_holdings(std::vector<Holding>& holdings, const std::vector<Owner>& owners);

/// Gives each owner the devices that it holds resources on, or has in its own namespace, or has a netdev on.
void assign_devices(std::vector<Owner>& owners, const Census& census, NetnsMode mode,
                    const std::vector<NamespaceView>& views, const std::vector<Holding>& holdings);

}  // namespace rdmakit
