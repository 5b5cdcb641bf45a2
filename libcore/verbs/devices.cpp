#include "verbs/devices.hpp"

#include <algorithm>
#include <cerrno>

#include "base/text.hpp"
#include "verbs/data_ports.hpp"

namespace rdmakit::net {
namespace {

/// Every device if `name` is empty. The list owns them.
std::vector<ibv_device*> select_devices(const Verbs<ibv_device*>& list, const std::string& name) {
  std::vector<ibv_device*> selected;
  std::vector<std::string> others;
  for (ibv_device** device = list.get(); device != nullptr && *device != nullptr; ++device) {
    if (name.empty() || name == (*device)->name) {
      selected.push_back(*device);
    } else {
      others.emplace_back((*device)->name);
    }
  }
  if (selected.empty() && others.empty()) {
    throw Failure("found no RDMA device; check the driver and ibverbs-providers");
  }
  if (selected.empty())
    throw UsageError("there is no RDMA device {}; found {}", excerpt(name), join(others, ", "));
  std::sort(selected.begin(), selected.end(),
            [](const ibv_device* a, const ibv_device* b) { return natural_less(a->name, b->name); });
  return selected;
}

Verbs<ibv_context> open_context(ibv_device* device) {
  Verbs<ibv_context> context(ibv_open_device(device));
  if (!context) throw Failure("cannot open {}: {}", device->name, errno_text(errno));
  return context;
}

std::optional<Route> route_through(ibv_context* context, uint8_t port, const ibv_port_attr& attributes,
                                   uint8_t gid_index) {
  ibv_gid_entry entry{};
  if (ibv_query_gid_ex(context, port, gid_index, &entry, 0) != 0) return std::nullopt;
  Route route{context->device->name, port, gid_index};
  RdmaAddress& address = route.address;
  if (attributes.link_layer == IBV_LINK_LAYER_ETHERNET)
    address.fabric = entry.gid_type == IBV_GID_TYPE_ROCE_V2 ? Fabric::roce_v2 : Fabric::roce_v1;
  if (context->device->transport_type == IBV_TRANSPORT_UNSPECIFIED) address.fabric = Fabric::efa;
  std::copy_n(entry.gid.raw, address.gid.size(), address.gid.begin());
  address.lid = attributes.lid;
  address.mtu = static_cast<uint16_t>(128U << attributes.active_mtu);
  address.needs_global_route = address.fabric != Fabric::infiniband ||
                               (attributes.flags & IBV_QPF_GRH_REQUIRED) != 0 || gid_index != 0;
  return route;
}

/// Gathers routes, and the reason for each device or port that offers none.
class RouteSearch {
 public:
  explicit RouteSearch(const RouteOptions& options) : options_(options) {}

  void visit(ibv_device* device) {
    try {
      // iWARP needs its own connection manager, and EFA has no reliable-connected queue pairs.
      const bool will_do = options_.datagrams_suffice && device->transport_type == IBV_TRANSPORT_UNSPECIFIED;
      if (device->transport_type != IBV_TRANSPORT_IB && !will_do)
        throw Failure("{} is not InfiniBand or RoCE", device->name);
      const Verbs<ibv_context> context = open_context(device);
      ibv_device_attr attributes{};
      if (const int error = ibv_query_device(context.get(), &attributes))
        throw Failure("cannot query {}: {}", device->name, errno_text(error));
      const unsigned last = options_.port.value_or(attributes.phys_port_cnt);
      for (unsigned port = options_.port.value_or(1); port <= last; ++port)
        visit_port(context.get(), static_cast<uint8_t>(port));
    } catch (const Failure& error) {
      obstacles_.emplace_back(error.what());
    }
  }

  std::vector<Route> result() const {
    if (routes_.empty()) throw Failure("no RDMA port is usable: {}", join(obstacles_, "; "));
    return routes_;
  }

 private:
  void visit_port(ibv_context* context, uint8_t port) {
    const auto reject = [&](std::string_view reason) {
      obstacles_.push_back(fmt::format("{}/{} {}", context->device->name, port, reason));
    };
    const bool is_named = !options_.device.empty() && options_.port;
    if (!is_named && is_passed_over(local_ports(), options_, context->device->name, port))
      return reject("is not a data port");
    ibv_port_attr attributes{};
    if (ibv_query_port(context, port, &attributes) != 0) return reject("does not exist");
    if (attributes.state != IBV_PORT_ACTIVE) return reject("is not active");

    const size_t known = routes_.size();
    const int last = options_.gid_index ? *options_.gid_index : std::min(attributes.gid_tbl_len - 1, 255);
    for (int index = options_.gid_index.value_or(0); index <= last; ++index) {
      if (auto route = route_through(context, port, attributes, static_cast<uint8_t>(index)))
        routes_.push_back(std::move(*route));
    }
    if (routes_.size() == known)
      reject(options_.gid_index ? fmt::format("has no GID {}", last) : "has no GID");
  }

  const RouteOptions& options_;
  std::vector<Route> routes_;
  std::vector<std::string> obstacles_;
};

}  // namespace

std::vector<Route> find_routes(const RouteOptions& options) {
  const Verbs<ibv_device*> list(ibv_get_device_list(nullptr));
  RouteSearch search(options);
  for (ibv_device* device : select_devices(list, options.device)) search.visit(device);
  return search.result();
}

Verbs<ibv_context> open_device(const std::string& name) {
  const Verbs<ibv_device*> list(ibv_get_device_list(nullptr));
  return open_context(select_devices(list, name).front());
}

}  // namespace rdmakit::net
