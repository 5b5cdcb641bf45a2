#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/host/ethernet_counters.hpp"
#include "model/module.hpp"

namespace rdmakit {

/// One physical Ethernet port. Whatever was not read is absent.
struct EthernetLink {
  std::string netdev;
  std::optional<unsigned> mtu;
  std::optional<uint8_t> pfc;  ///< Bit N is set if priority N has PFC.
  /// Whether it sends, and obeys, pauses for the whole link.
  std::optional<bool> sends_link_pause;
  std::optional<bool> obeys_link_pause;
  std::optional<std::string_view> fec;
  std::optional<std::map<unsigned, unsigned>> dscp_priorities;  ///< Empty if it does not go by DSCP.
  Statistics statistics;
  EthernetSample totals;
  std::optional<Module> module;
};

/// The Ethernet side of a RoCE port.
struct Ethernet {
  /// That of the port's own netdev, which may be a bond or a VLAN.
  std::optional<unsigned> mtu;
  /// Several under a bond, and none if the netdev is in another network namespace.
  std::vector<EthernetLink> links;

  /// All links as one, with the settings that they agree on and the sums of the counters that they all have.
  EthernetLink combined() const;
};

/// Each link's counters, by its netdev.
using LinkSamples = std::map<std::string, EthernetSample>;
LinkSamples link_samples(const Ethernet& ethernet);

/// The largest RDMA payload that fits a frame of this MTU.
std::optional<unsigned> roce_mtu(std::optional<unsigned> mtu);

std::vector<unsigned> priorities_in(uint8_t bits);
/// "3,4", or "none".
std::string priorities_text(uint8_t bits);

}  // namespace rdmakit
