#include "source/netlink/rdma_netlink.hpp"

#include <rdma/rdma_netlink.h>

#include <array>
#include <cerrno>
#include <set>

namespace rdmakit {
namespace {

using RequestKind = NetlinkRequest::Kind;

// From Linux 6.10, and so not in every system's headers.
constexpr uint16_t driver_details_attribute = 97;
constexpr uint16_t subtype_attribute = 98;

/// Gathers the items that `extract(message, items)` finds in each message of the answer.
template <class Item, class Extract>
std::vector<Item> collect(NetlinkChannel& channel, const NetlinkRequest& request, const Extract& extract) {
  std::vector<Item> items;
  channel.request(
      request, [&](const NetlinkAttributes& message) { extract(message, items); }, [&] { items.clear(); });
  return items;
}

struct ObjectTable {
  ObjectKind kind;
  uint16_t command;
  uint16_t rows;
  uint16_t number;
};

/// Parents come first, so that an object's parent is missing only if it is newer than the listing.
constexpr std::array<ObjectTable, 5> object_tables{{
    {ObjectKind::context, RDMA_NLDEV_CMD_RES_CTX_GET, RDMA_NLDEV_ATTR_RES_CTX, RDMA_NLDEV_ATTR_RES_CTXN},
    {ObjectKind::pd, RDMA_NLDEV_CMD_RES_PD_GET, RDMA_NLDEV_ATTR_RES_PD, RDMA_NLDEV_ATTR_RES_PDN},
    {ObjectKind::cq, RDMA_NLDEV_CMD_RES_CQ_GET, RDMA_NLDEV_ATTR_RES_CQ, RDMA_NLDEV_ATTR_RES_CQN},
    {ObjectKind::mr, RDMA_NLDEV_CMD_RES_MR_GET, RDMA_NLDEV_ATTR_RES_MR, RDMA_NLDEV_ATTR_RES_MRN},
    {ObjectKind::qp, RDMA_NLDEV_CMD_RES_QP_GET, RDMA_NLDEV_ATTR_RES_QP, RDMA_NLDEV_ATTR_RES_LQPN},
}};

RdmaObject object_from(ObjectKind kind, const NetlinkAttributes& row) {
  const auto thread = row.u32(RDMA_NLDEV_ATTR_RES_PID);
  // mlx5's QP for registering memory is the driver's own.
  const char* module = row.text(subtype_attribute) == "REG_UMR" ? "mlx5_ib" : "";
  return {kind,
          row.u8(RDMA_NLDEV_ATTR_RES_STATE).value_or(qp_state_names.size() - 1),
          thread == 0U ? std::nullopt : thread,
          row.u32(RDMA_NLDEV_ATTR_RES_PDN),
          row.u32(RDMA_NLDEV_ATTR_RES_CTXN),
          row.u64(RDMA_NLDEV_ATTR_RES_MRLEN).value_or(0),
          row.text(RDMA_NLDEV_ATTR_RES_KERN_NAME).value_or(module)};
}

/// The kernel resumes a long dump by position, so an object made meanwhile can make it repeat another.
std::vector<RdmaObject> list_table(NetlinkChannel& channel, uint32_t device, const ObjectTable& table) {
  std::vector<RdmaObject> objects;
  std::set<std::pair<uint32_t, uint32_t>> seen;
  const auto handle = [&](const NetlinkAttributes& message) {
    for (const NetlinkAttributes& row : message.rows(table.rows)) {
      const auto number = row.u32(table.number);
      // Only the management QPs, 0 and 1, have the same number on each port.
      const uint32_t port = number <= 1U ? row.u32(RDMA_NLDEV_ATTR_PORT_INDEX).value_or(0) : 0;
      if (!number || seen.emplace(*number, port).second) objects.push_back(object_from(table.kind, row));
    }
  };
  NetlinkRequest request{table.command, RequestKind::dump, {{RDMA_NLDEV_ATTR_DEV_INDEX, device}}};
  // Without this, newer kernels leave out the drivers' own types: EFA's SRD and mlx5's DCI. Older ones ignore
  // it.
  if (table.kind == ObjectKind::qp) request.flags = {driver_details_attribute};
  channel.request(request, handle, [&] {
    objects.clear();
    seen.clear();
  });
  return objects;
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

std::vector<std::string> RdmaNetlink::port_netdevs(uint32_t device) {
  const auto extract = [](const NetlinkAttributes& message, std::vector<std::string>& found) {
    if (const auto name = message.text(RDMA_NLDEV_ATTR_NDEV_NAME)) found.push_back(*name);
  };
  const NetlinkRequest request{
      RDMA_NLDEV_CMD_PORT_GET, RequestKind::dump, {{RDMA_NLDEV_ATTR_DEV_INDEX, device}}};
  return collect<std::string>(channel_, request, extract);
}

std::vector<RdmaObject> RdmaNetlink::objects(uint32_t device) {
  std::vector<RdmaObject> all;
  for (const ObjectTable& table : object_tables) {
    try {
      const std::vector<RdmaObject> objects = list_table(channel_, device, table);
      all.insert(all.end(), objects.begin(), objects.end());
    } catch (const NetlinkError& error) {
      // Older kernels cannot list contexts.
      const bool unsupported = error.number() == EINVAL || error.number() == EOPNOTSUPP;
      if (table.kind != ObjectKind::context || !unsupported) throw;
    }
  }
  return all;
}

}  // namespace rdmakit
