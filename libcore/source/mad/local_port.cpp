#include "source/mad/local_port.hpp"

#include <endian.h>
#include <infiniband/umad.h>

#include <algorithm>
#include <memory>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {

std::string LocalPort::text() const {
  return fmt::format("{}/{}", adapter, number);
}

std::vector<LocalPort> list_local_ports() {
  constexpr uint32_t is_sm_disabled = 0x400;
  umad_init();
  std::vector<LocalPort> ports;
  const std::unique_ptr<umad_device_node, void (*)(umad_device_node*)> devices(umad_get_ca_device_list(),
                                                                               umad_free_ca_device_list);
  for (const umad_device_node* device = devices.get(); device != nullptr; device = device->next) {
    umad_ca_t adapter{};
    if (umad_get_ca(device->ca_name, &adapter) < 0) continue;
    const std::unique_ptr<umad_ca_t, int (*)(umad_ca_t*)> release(&adapter, umad_release_ca);
    for (const umad_port_t* port : adapter.ports) {
      const std::string_view layer = port != nullptr ? port->link_layer : "";
      if (layer != "InfiniBand" && layer != "IB") continue;
      const PortState state = port_state_from_code(port->state);
      ports.push_back(
          {device->ca_name, port->portnum, state,
           state > PortState::down || physical_state_from_code(port->phys_state) == PhysicalState::link_up,
           (be32toh(port->capmask) & is_sm_disabled) != 0, be64toh(port->port_guid)});
    }
  }
  std::sort(ports.begin(), ports.end(),
            [](const LocalPort& a, const LocalPort& b) { return natural_less(a.text(), b.text()); });
  return ports;
}

LocalPort choose_local_port(std::vector<LocalPort> ports, const PortWish& wish) {
  if (ports.empty()) {
    throw Failure(
        "this host has no InfiniBand port; run this on a host of the fabric with its driver loaded, or use "
        "rdmastat for RoCE and EFA");
  }
  std::vector<std::string> names;
  names.reserve(ports.size());
  for (const LocalPort& port : ports) names.push_back(port.text());
  std::erase_if(ports, [&](const LocalPort& port) {
    return (!wish.adapter.empty() && port.adapter != wish.adapter) ||
           (wish.number && port.number != *wish.number);
  });
  if (ports.empty())
    throw Failure("no InfiniBand port fits {}; choose one of {}", wish.origin, join(names, ", "));

  const LocalPort& best =
      *std::max_element(ports.begin(), ports.end(), [](const LocalPort& a, const LocalPort& b) {
        return std::tuple(!a.management_disabled, a.link_up, a.state) <
               std::tuple(!b.management_disabled, b.link_up, b.state);
      });
  if (best.management_disabled && wish.adapter.empty()) {
    throw Failure(
        "port {} may not send subnet management packets (IsSMDisabled), and no other port here can; run this "
        "on "
        "a host with a physical function on the fabric",
        best.text());
  }
  if (!best.link_up)
    throw Failure("port {} is down; check its cable, or choose another port with -C and -P", best.text());
  return best;
}

}  // namespace rdmakit
