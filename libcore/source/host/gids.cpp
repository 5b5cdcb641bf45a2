#include "source/host/gids.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "source/host/sysfs_text.hpp"

namespace rdmakit {
namespace {

constexpr size_t ipv4_offset = 12;

/// All zeros, or on InfiniBand a subnet's prefix without a GUID.
bool is_empty_slot(const HostPort& port, const GidEntry& gid) {
  const size_t start = port.is_infiniband() || gid.is_automatic() ? gid.bytes.size() / 2 : 0;
  return std::all_of(gid.bytes.begin() + start, gid.bytes.end(), [](uint8_t byte) { return byte == 0; });
}

}  // namespace

std::optional<GidEntry> parse_gid(std::string_view text) {
  GidEntry gid{.text = std::string(trim(text))};
  if (::inet_pton(AF_INET6, gid.text.c_str(), gid.bytes.data()) != 1) return std::nullopt;
  std::array<char, INET6_ADDRSTRLEN> address{};
  ::inet_ntop(gid.is_ipv4() ? AF_INET : AF_INET6, gid.bytes.data() + (gid.is_ipv4() ? ipv4_offset : 0),
              address.data(), address.size());
  gid.short_text = address.data();
  return gid;
}

bool is_iwarp(const Directory& device) {
  constexpr unsigned iwarp_node_type = 4;
  return parse_state_code(device.value("node_type").value_or("")) == iwarp_node_type;
}

void look_for_address(const Directory& directory, HostPort& port) {
  const Directory slots = directory.open("gids");
  for (const std::string& slot : slots.list()) {
    const auto gid = parse_gid(slots.read(slot).text);
    if (!gid) continue;
    port.has_address = !is_empty_slot(port, *gid) && !gid->is_link_local();
    if (port.has_address == true) return;
    port.has_fallback_address = port.has_fallback_address || gid->is_ipv4();
  }
}

void read_port_gids(const Directory& directory, const Directory& device, HostPort& port, Problems& problems) {
  port.is_iwarp = is_iwarp(device);
  const auto complain = [&](const std::string& what) {
    problems.push_back(host_problem(port.device, port.number, what));
  };
  const Directory slots = directory.open("gids");
  if (!slots) {
    if (!slots.missing()) complain("cannot list gids: " + errno_text(slots.error()));
    return;
  }
  GidTable table;
  // A table can have holes, so every slot is read.
  for (const std::string& slot : slots.list()) {
    const auto index = parse_integer<unsigned>(slot);
    const FileText file = slots.read(slot);
    // Older kernels fail the read of an empty slot.
    if (!index || file.error == EINVAL || file.error == EAGAIN) continue;
    auto gid = parse_gid(file.text);
    if (!gid) {
      return complain(file ? fmt::format("cannot understand gids/{}: {}", slot, excerpt(trim(file.text)))
                           : fmt::format("cannot read gids/{}: {}", slot, errno_text(file.error)));
    }
    if (is_empty_slot(port, *gid)) continue;
    gid->index = *index;
    gid->type = directory.value("gid_attrs/types/" + slot);
    gid->netdev = directory.value("gid_attrs/ndevs/" + slot);
    table.push_back(std::move(*gid));
  }
  port.gids = std::move(table);
}

}  // namespace rdmakit
