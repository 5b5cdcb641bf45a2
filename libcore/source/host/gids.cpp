#include "source/host/gids.hpp"

#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "source/host/sysfs_text.hpp"

namespace rdmakit {
namespace {

constexpr size_t ipv4_offset = 12;

/// All zeros, or on InfiniBand a subnet's prefix without a GUID.
bool is_empty_slot(const HostPort& port, const GidEntry& gid) {
  const size_t start = port.is_infiniband() || gid.is_link_local() ? gid.bytes.size() / 2 : 0;
  return std::all_of(gid.bytes.begin() + start, gid.bytes.end(), [](uint8_t byte) { return byte == 0; });
}

/// NCCL reads its numbers as C does, and ignores what follows them.
std::optional<unsigned> nccl_number(std::string_view value) {
  const std::string text(value);
  char* end = nullptr;
  const long long number = std::strtoll(text.c_str(), &end, 0);
  if (end == text.c_str() || number < 0 || number > INT32_MAX) return std::nullopt;
  return static_cast<unsigned>(number);
}

std::optional<GidRange> nccl_range(std::string_view value, bool ipv6) {
  const size_t slash = value.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const std::string address = std::string(ipv6 ? "" : "::ffff:").append(value.substr(0, slash));
  const auto bits = nccl_number(value.substr(slash + 1));
  GidRange range;
  if (!bits || *bits > (ipv6 ? 128U : 32U) || ::inet_pton(AF_INET6, address.c_str(), range.base.data()) != 1)
    return std::nullopt;
  range.bits = *bits + (ipv6 ? 0 : 8 * unsigned{ipv4_offset});
  return range;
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

void read_port_gids(const Directory& directory, const Directory& device, HostPort& port, Problems& problems) {
  constexpr unsigned iwarp_node_type = 4;
  port.is_iwarp = parse_state_code(device.value("node_type").value_or("")) == iwarp_node_type;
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

NcclSettings parse_nccl_settings(std::string_view environment) {
  std::map<std::string_view, std::string_view> values;
  for (const std::string_view entry : split(environment, '\0')) {
    const size_t equals = entry.find('=');
    if (entry.starts_with("NCCL_") && equals != std::string_view::npos)
      values.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  values.erase("NCCL_VERSION");  // Every CUDA image sets it.
  NcclSettings settings{.in_use = !values.empty()};
  settings.is_disabled = nccl_number(values["NCCL_IB_DISABLE"]) > 0U;
  settings.gid_index = nccl_number(values["NCCL_IB_GID_INDEX"]);
  settings.ipv6 = values["NCCL_IB_ADDR_FAMILY"] == "AF_INET6";
  settings.roce_version = nccl_number(values["NCCL_IB_ROCE_VERSION_NUM"]).value_or(settings.roce_version);
  settings.range = nccl_range(values["NCCL_IB_ADDR_RANGE"], settings.ipv6);
  settings.adapters = values["NCCL_IB_HCA"];
  return settings;
}

NcclSettings own_nccl_settings() {
  std::string environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.append(*entry).push_back('\0');
  return parse_nccl_settings(environment);
}

}  // namespace rdmakit
