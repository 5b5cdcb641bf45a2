#include "model/host/host.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace rdmakit {

std::string HostPort::label() const {
  return fmt::format("{}/{}", device, number);
}

std::optional<PortRate> HostPort::rate() const {
  if (state() == PortState::down) return std::nullopt;
  if (netdev_gbps)
    return reported_rate && reported_rate->gbps == netdev_gbps ? reported_rate : PortRate{*netdev_gbps};
  if (!reported_rate || reported_rate->gbps <= 0 || rate_trust == RateTrust::made_up) return std::nullopt;
  return reported_rate;
}

std::optional<double> HostPort::gbps() const {
  const auto known = rate();
  return known ? std::optional(known->gbps) : std::nullopt;
}

std::string_view to_string(PciFunction function) {
  constexpr std::array<std::string_view, 3> names{"PF", "VF", "SF"};
  return names[static_cast<size_t>(function)];
}

std::string_view to_string(PortRole role) {
  constexpr std::array<std::string_view, 3> names{"data", "management", "representor"};
  return names[static_cast<size_t>(role)];
}

bool HostDevice::carries_data() const {
  return ports.empty() || std::any_of(ports.begin(), ports.end(),
                                      [](const HostPort& port) { return port.role == PortRole::data; });
}

bool HostSnapshot::has_only_vfs() const {
  return std::ranges::all_of(
      devices, [](const HostDevice& device) { return device.is_virtual() || !device.carries_data(); });
}

std::vector<const HostPort*> all_ports(const HostSnapshot& host) {
  std::vector<const HostPort*> ports;
  for (const HostDevice& device : host.devices) {
    for (const HostPort& port : device.ports) ports.push_back(&port);
  }
  return ports;
}

Problem host_problem(const std::string& device, std::optional<unsigned> port, std::string_view what) {
  if (!port) return {fmt::format("{}: {}", device, what), {{"device", device}}};
  return {fmt::format("{}/{}: {}", device, *port, what), {{"device", device}, {"port", *port}}};
}

}  // namespace rdmakit
