#include "analysis/host/nccl_choice.hpp"

#include "base/text.hpp"

namespace rdmakit {
namespace {

/// It starts from index 0, moves to the first entry of the wanted family, and from there to the first that
/// also has an address of the wanted version. So without a match it silently keeps a lesser entry.
unsigned choose_roce_gid(const NcclSettings& settings, const GidTable& table) {
  const auto suits_nccl = [&](const GidEntry& gid) {
    return !gid.is_automatic() && gid.roce_version() == settings.roce_version;
  };
  const GidEntry empty;
  const GidEntry* chosen = gid_at(table, 0) != nullptr ? gid_at(table, 0) : &empty;
  for (const GidEntry& gid : table) {
    if (gid.is_ipv4() == settings.ipv6 || (settings.range && !settings.range->contains(gid.bytes))) continue;
    if (chosen->is_ipv4() == settings.ipv6 || (suits_nccl(gid) && !suits_nccl(*chosen))) chosen = &gid;
  }
  return chosen->index;
}

/// Behind an InfiniBand router, the prefix of the second entry holds a LID that other subnets can reach.
unsigned choose_infiniband_gid(const GidTable& table) {
  const GidEntry* second = gid_at(table, 1);
  return second != nullptr && (second->bytes[4] | second->bytes[5]) != 0 ? 1 : 0;
}

}  // namespace

bool nccl_uses_port(const NcclSettings& settings, const HostPort& port) {
  std::string_view list = settings.adapters;
  const bool excludes = list.starts_with('^');
  list.remove_prefix(excludes ? 1 : 0);
  const bool exact = list.starts_with('=');
  list.remove_prefix(exact ? 1 : 0);
  const auto entries = split(list, ',');
  const auto matches = [&](std::string_view entry) {
    const auto parts = split(entry, ':');  // NAME[:PORT]
    return !parts.empty() && (exact ? port.device == parts[0] : port.device.starts_with(parts[0])) &&
           (parts.size() < 2 || parse_integer<unsigned>(parts[1]).value_or(port.number) == port.number);
  };
  return (entries.empty() || std::any_of(entries.begin(), entries.end(), matches)) != excludes;
}

std::optional<unsigned> nccl_gid_index(const NcclSettings& settings, const HostPort& port) {
  if (!port.gids) return std::nullopt;
  if (port.is_infiniband()) return choose_infiniband_gid(*port.gids);
  if (!port.is_roce()) return std::nullopt;
  return settings.gid_index ? settings.gid_index : choose_roce_gid(settings, *port.gids);
}

bool is_routable(const NcclSettings& settings, const GidEntry& gid) {
  return !gid.is_link_local() && gid.roce_version() == settings.roce_version;
}

}  // namespace rdmakit
