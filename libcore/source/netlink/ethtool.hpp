#pragma once

#include <string>

#include <optional>
#include "model/host/ethernet_counters.hpp"

/// What the kernel tells of a netdev in the calling thread's network namespace. None of it needs privileges
/// or changes anything. What a driver does not offer is left out, and is no error.
namespace rdmakit {

/// mlx5 has about 20,000 with 256 channels.
constexpr size_t most_statistics = 262'144;

struct EthtoolAnswer {
  Statistics values;
  int error = 0;  ///< Of the first request that failed.
};

/// What `ethtool -S` prints.
EthtoolAnswer ask_driver_statistics(const std::string& netdev);

/// Pause, FEC and PFC from netlink, under the names below and the kernel's standard statistics as standard_*.
EthtoolAnswer ask_link_settings(const std::string& netdev);

/// 128 bytes of its module's memory: that page, or else the lower half. It is empty if there is no module, or
/// without CAP_NET_ADMIN, which only this request needs.
std::string ask_module_page(const std::string& netdev, std::optional<uint8_t> page);

namespace link_setting {
constexpr const char* pfc = "pfc_priority_bits";
constexpr const char* sends_pause = "pause_tx";
constexpr const char* obeys_pause = "pause_rx";
constexpr const char* fec = "fec_link_mode";  ///< One of ETHTOOL_LINK_MODE_FEC_*.
constexpr const char* has_dscp_map = "dscp_map_was_read";
constexpr std::string_view dscp_prefix = "priority_of_dscp_";  ///< The DSCP follows.
}  // namespace link_setting

}  // namespace rdmakit
