#include "model/host/host.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace rdmakit {

std::string HostPort::label() const {
  return fmt::format("{}/{}", device, number);
}

std::optional<PortRate> HostPort::rate() const {
  if (!reported_rate || reported_rate->gbps <= 0 || state() == PortState::down) return std::nullopt;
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

std::string to_string(const PcieLink& link) {
  constexpr std::array generations{2.5, 5.0, 8.0, 16.0, 32.0, 64.0, 128.0};
  std::vector<std::string> words;
  if (link.gigatransfers) {
    const auto* found = std::find(generations.begin(), generations.end(), *link.gigatransfers);
    words.push_back(found != generations.end() ? fmt::format("Gen{}", found - generations.begin() + 1)
                                               : fmt::format("{} GT/s", *link.gigatransfers));
  }
  if (link.width) words.push_back(fmt::format("x{}", *link.width));
  return join(words, " ");
}

bool HostDevice::pcie_downgraded() const {
  return (pcie.width && pcie.width < pcie_capability.width) ||
         (pcie.gigatransfers && pcie.gigatransfers < pcie_capability.gigatransfers);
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
