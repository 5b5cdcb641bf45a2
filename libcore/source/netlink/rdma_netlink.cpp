#include "source/netlink/rdma_netlink.hpp"

#include <rdma/rdma_netlink.h>

namespace rdmakit {
namespace {

using RequestKind = NetlinkRequest::Kind;

/// Gathers the items that `extract(message, items)` finds in each message of the answer.
template <class Item, class Extract>
std::vector<Item> collect(NetlinkChannel& channel, const NetlinkRequest& request, const Extract& extract) {
  std::vector<Item> items;
  channel.request(
      request, [&](const NetlinkAttributes& message) { extract(message, items); }, [&] { items.clear(); });
  return items;
}

}  // namespace

std::vector<NetlinkDevice> RdmaNetlink::devices() {
  const auto extract = [](const NetlinkAttributes& message, std::vector<NetlinkDevice>& found) {
    const auto index = message.u32(RDMA_NLDEV_ATTR_DEV_INDEX);
    const auto name = message.text(RDMA_NLDEV_ATTR_DEV_NAME);
    if (index && name) found.push_back({*index, *name});
  };
  return collect<NetlinkDevice>(channel_, {RDMA_NLDEV_CMD_GET, RequestKind::dump}, extract);
}

PortStatistics RdmaNetlink::port_statistics(uint32_t device, unsigned port) {
  const auto extract = [](const NetlinkAttributes& message, PortStatistics& found) {
    for (const NetlinkAttributes& row : message.rows(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS)) {
      const auto name = row.text(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME);
      const auto value = row.u64(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE);
      if (name && value) found.emplace_back(*name, *value);
    }
  };
  const NetlinkRequest request{RDMA_NLDEV_CMD_STAT_GET,
                               RequestKind::single,
                               {{RDMA_NLDEV_ATTR_DEV_INDEX, device}, {RDMA_NLDEV_ATTR_PORT_INDEX, port}}};
  return collect<PortStatistics::value_type>(channel_, request, extract);
}

}  // namespace rdmakit
