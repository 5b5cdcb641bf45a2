#include "source/mad/local_port.hpp"

#include <endian.h>
#include <infiniband/umad.h>

#include <algorithm>
#include <memory>
#include <set>
#include <tuple>

#include "base/error.hpp"
#include "base/scanner.hpp"
#include "base/text.hpp"
#include "source/host/roles.hpp"

namespace rdmakit {
namespace {

/// ConnectX-8 and later, by a type such as MT4131. Virtual functions have lower numbers.
bool is_built_for_planes(const umad_ca_t& adapter) {
  constexpr uint64_t connectx_8 = 0x1023;
  constexpr uint64_t end_of_family = 0x1100;
  Scanner type(adapter.ca_type);
  const uint64_t device = type.skip("MT") ? type.decimal().value_or(0) : 0;
  return device >= connectx_8 && device < end_of_family;
}

LocalPort local_port_of(const umad_ca_t& adapter, const umad_port_t& port) {
  constexpr uint32_t is_sm_disabled = 0x400;
  LocalPort local{adapter.ca_name, port.portnum, port_state_from_code(port.state)};
  local.link_up =
      local.state > PortState::down || physical_state_from_code(port.phys_state) == PhysicalState::link_up;
  local.management_disabled = (be32toh(port.capmask) & is_sm_disabled) != 0;
  local.guid = be64toh(port.port_guid);
  local.manages_nvlink = is_nvlink_management(Sysroot(), local.adapter, port.rate);
  local.may_have_planes = is_built_for_planes(adapter);
  local.subnet_hint = {port.gid_prefix, port.sm_lid};
  return local;
}

bool is_plane_of(const LocalPort& plane, const LocalPort& data) {
  return data.management_disabled && !plane.management_disabled && data.guid != 0 && plane.guid == data.guid;
}

/// A port with planes comes once for each plane of its SMI device, and that device not by itself.
std::vector<LocalPort> with_smi_devices_paired(const std::vector<LocalPort>& ports) {
  std::vector<LocalPort> paired;
  for (const LocalPort& port : ports) {
    if (std::ranges::any_of(ports, [&](const LocalPort& data) { return is_plane_of(port, data); })) continue;
    const size_t before = paired.size();
    for (const LocalPort& plane : ports) {
      if (!is_plane_of(plane, port)) continue;
      LocalPort& pair = paired.emplace_back(port);
      pair.management_disabled = false;
      pair.link_up = plane.link_up;
      pair.smi_adapter = plane.adapter;
      pair.smi_number = plane.number;
    }
    if (paired.size() == before) paired.push_back(port);
  }
  return paired;
}

/// `ports` has the best first.
const LocalPort& best_that_fits(const std::vector<LocalPort>& ports, std::string_view adapter,
                                const PortWish& wish) {
  const auto best = std::ranges::find_if(ports, [&](const LocalPort& port) {
    if (port.has_smi() && port.smi_adapter == adapter)
      return wish.number.value_or(port.smi_number) == port.smi_number;
    return (adapter.empty() ? !port.manages_nvlink : port.adapter == adapter) &&
           wish.number.value_or(port.number) == port.number;
  });
  if (best == ports.end()) {
    std::set<std::string, decltype(&natural_less)> names(natural_less);
    for (const LocalPort& port : ports) names.insert(port.text());
    if (wish.is_empty()) {
      throw Failure("this host's only InfiniBand ports manage its NVLink switches; to read those, give -C {}",
                    ports[0].adapter);
    }
    throw Failure("no InfiniBand port fits {}; choose one of {}", wish.origin,
                  join({names.begin(), names.end()}, ", "));
  }
  require_smi(*best);
  if (best->management_disabled && adapter.empty()) {
    throw Failure(
        "port {} may not send subnet management packets (IsSMDisabled), and no other port here can; run this "
        "on a host with a physical function on the fabric",
        best->text());
  }
  if (!best->link_up)
    throw Failure("port {} is down; check its cable, or choose another port with -C and -P", best->text());
  return *best;
}

}  // namespace

std::string LocalPort::text() const {
  return fmt::format("{}/{}", adapter, number);
}

LocalPort LocalPort::for_smps() const {
  return has_smi() ? LocalPort{smi_adapter, smi_number} : *this;
}

std::vector<LocalPort> list_local_ports() {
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
      if (layer == "InfiniBand" || layer == "IB") ports.push_back(local_port_of(adapter, *port));
    }
  }
  std::sort(ports.begin(), ports.end(),
            [](const LocalPort& a, const LocalPort& b) { return natural_less(a.text(), b.text()); });
  return ports;
}

std::vector<LocalPort> choose_local_ports(const std::vector<LocalPort>& ports, const PortWish& wish) {
  if (ports.empty()) {
    throw Failure(
        "this host has no InfiniBand port; run this on a host of the fabric with its driver loaded, or use "
        "rdmastat for RoCE and EFA");
  }
  std::vector<LocalPort> ranked = with_smi_devices_paired(ports);
  const auto can_manage = [](const LocalPort& port) {
    return !port.management_disabled || port.may_have_planes;
  };
  std::ranges::stable_sort(ranked, std::greater(), [&](const LocalPort& port) {
    return std::tuple(can_manage(port), port.link_up, !port.management_disabled, port.state);
  });
  std::vector<LocalPort> chosen;
  for (const std::string_view adapter : split(wish.adapters, ','))
    chosen.push_back(best_that_fits(ranked, adapter, wish));
  if (chosen.empty()) chosen.push_back(best_that_fits(ranked, "", wish));
  if (!wish.is_empty()) return chosen;
  std::erase_if(ranked, [&](const LocalPort& port) {
    return port.manages_nvlink || !port.link_up || !can_manage(port);
  });
  return ranked;
}

void require_smi(const LocalPort& port) {
  if (!port.management_disabled || !port.may_have_planes) return;
  throw Failure(
      "port {0} has planes, and needs an SMI device for subnet management; make one with 'rdma dev add "
      "smi_{1} type SMI parent {1}'",
      port.text(), port.adapter);
}

}  // namespace rdmakit
