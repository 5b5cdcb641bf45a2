#include "source/host/subnets.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <bit>
#include <map>
#include <set>

#include "base/input_file.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

/// By netdev. The columns are the interface, destination, gateway, four others, and the mask.
std::map<std::string, std::set<std::string>> parse_direct_routes(std::string_view table) {
  constexpr uint32_t link_local = 0xa9fe;
  std::map<std::string, std::set<std::string>> subnets;
  for (const std::string_view line : split(table, '\n')) {
    const auto cells = split(line, '\t');
    if (cells.size() < 8 || parse_integer(cells[2], 16) != 0U) continue;
    const uint32_t base = ntohl(parse_integer<uint32_t>(cells[1], 16).value_or(0));
    const int bits = std::popcount(parse_integer<uint32_t>(cells[7], 16).value_or(0));
    if (base == 0 || bits == 32 || base >> 16 == link_local) continue;
    subnets[std::string(cells[0])].insert(
        fmt::format("{}.{}.{}.{}/{}", base >> 24, base >> 16 & 0xff, base >> 8 & 0xff, base & 0xff, bits));
  }
  return subnets;
}

/// The kernel goes by the larger of an interface's value and that for all.
bool answers_for_others(const Directory& settings, const std::string& netdev) {
  const auto is_off = [&](const char* name) {
    return settings.value(fmt::format("all/{}", name)) == "0" &&
           settings.value(fmt::format("{}/{}", netdev, name)).value_or("0") == "0";
  };
  return is_off("arp_ignore") && is_off("arp_filter");
}

}  // namespace

void read_subnets(const Sysroot& sysroot, std::vector<HostDevice>& devices) {
  std::vector<HostPort*> ports;
  for (HostDevice& device : devices) {
    for (HostPort& port : device.ports) {
      if (port.has_address == true && port.netdev) ports.push_back(&port);
    }
  }
  if (ports.size() < 2) return;
  auto routes = parse_direct_routes(sysroot.open("proc/net").read_all("route", 16 * mebibyte).text);
  const Directory settings = sysroot.open("proc/sys/net/ipv4/conf");
  for (HostPort* port : ports) {
    const std::string netdev = port->netdev.value_or("");
    for (const std::string& subnet : routes[netdev])
      port->subnets.push_back({subnet, answers_for_others(settings, netdev)});
  }
}

}  // namespace rdmakit
