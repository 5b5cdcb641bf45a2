#pragma once

#include <optional>

#include "model/host/host.hpp"
#include "model/host/nccl.hpp"

/// What NCCL 2.21 and later make of a host.
namespace rdmakit {

/// Whether NCCL_IB_HCA lets NCCL use the port.
bool nccl_uses_port(const NcclSettings& settings, const HostPort& port);

/// The index that NCCL would use, which may be that of an empty slot. Nothing without the port's GID table,
/// or on a port that is neither InfiniBand nor RoCE.
std::optional<unsigned> nccl_gid_index(const NcclSettings& settings, const HostPort& port);

/// Whether the entry has a configured address, and the RoCE version that the settings ask for.
bool is_routable(const NcclSettings& settings, const GidEntry& gid);

}  // namespace rdmakit
