#include "source/host/subnets.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <bit>
#include <map>

#include "base/input_file.hpp"
#include "base/text.hpp"
#include "source/host/gids.hpp"

namespace rdmakit {
namespace {

/// By netdev. The columns are the interface, destination, gateway, four others, and the mask.
std::map<std::string, std::map<std::string, GidRange>> parse_direct_routes(std::string_view table) {
  constexpr uint32_t link_local = 0xa9fe;
  std::map<std::string, std::map<std::string, GidRange>> subnets;
  for (const std::string_view line : split(table, '\n')) {
    const auto cells = split(line, '\t');
    if (cells.size() < 8 || parse_integer(cells[2], 16) != 0U) continue;
    const uint32_t base = ntohl(parse_integer<uint32_t>(cells[1], 16).value_or(0));
    const int bits = std::popcount(parse_integer<uint32_t>(cells[7], 16).value_or(0));
    if (base == 0 || bits == 32 || base >> 16 == link_local) continue;
    const std::string address =
        fmt::format("{}.{}.{}.{}", base >> 24, base >> 16 & 0xff, base >> 8 & 0xff, base & 0xff);
    subnets[std::string(cells[0])][fmt::format("{}/{}", address, bits)] = {
        parse_gid("::ffff:" + address).value_or(GidEntry()).bytes, static_cast<unsigned>(128 - 32 + bits)};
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
  if (ports.empty()) return;
  auto routes = parse_direct_routes(sysroot.open("proc/net").read_all("route", 16 * mebibyte).text);
  const Directory settings = sysroot.open("proc/sys/net/ipv4/conf");
  for (HostPort* port : ports) {
    const std::string netdev = port->netdev.value_or("");
    for (const auto& [subnet, range] : routes[netdev])
      port->subnets.push_back({subnet, answers_for_others(settings, netdev), range});
  }
}

}  // namespace rdmakit
