#include "analysis/triage/directory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

/// One spelling for an address, and for the GID that holds it.
std::string plain_address(std::string_view address) {
  constexpr std::string_view mapped = "::ffff:";
  if (address.starts_with(mapped)) address.remove_prefix(mapped.size());
  return std::string(address.substr(0, address.find('%')));
}

bool is_address(std::string_view text) {
  const bool is_ipv4 =
      std::ranges::count(text, '.') == 3 && text.find_first_not_of("0123456789.") == std::string::npos;
  const bool is_ipv6 =
      std::ranges::count(text, ':') >= 2 && text.find_first_not_of("0123456789abcdef:") == std::string::npos;
  return (is_ipv4 || is_ipv6) && text.find_first_not_of("0.:") != std::string::npos;
}

/// On InfiniBand, the lower half of a GID is the port's GUID.
std::string guid_in(const std::string& gid) {
  constexpr size_t groups_of_a_guid = 4;
  const auto groups = split(gid, ':');
  if (groups.size() <= groups_of_a_guid) return "";
  std::string guid = "0x";
  for (size_t index = groups.size() - groups_of_a_guid; index < groups.size(); ++index)
    guid += fmt::format("{:0>4}", groups[index]);
  return guid;
}

}  // namespace

HostDirectory::HostDirectory(const Incident& incident) : incident_(incident) {
  for (const std::string& node : incident.nodes)
    spellings_.emplace(to_lower(without_domain(node)), without_domain(node));
  for (const std::string& node : incident.nodes) hosts_.insert(host_named(node));
  for (const Clue& clue : incident.logs.clues) hosts_.insert(host_named(clue.host()));
  if (incident.fabric) fabric_.emplace(*incident.fabric->places.topology);
  for (size_t index = 0; incident.fleet && index < incident.fleet->hosts.size(); ++index) {
    const FleetHost& each = incident.fleet->hosts[index];
    const std::string host = *hosts_.insert(host_named(each.name)).first;
    for (const FleetPort& port : each.ports) {
      add_address(port.setting("address"), {host, port.device});
      devices_[{host, port.setting("slot")}] = port.device;
    }
  }
  for (size_t index = 0; incident.probe && index < incident.probe->addresses.size(); ++index) {
    const auto& [address, place] = incident.probe->addresses[index];
    add_address(address, {*hosts_.insert(host_named(place.host())).first, place.device()});
  }
  for (const Clue& clue : incident.logs.clues) {
    const std::string host = *hosts_.insert(speaker_of(clue)).first;
    add_address(clue.address, {host, clue.is_of_system ? clue.device : ""});
    add_address(clue.gid, {host, clue.device});
  }
  hosts_.erase("");
}

std::string HostDirectory::host_named(std::string_view name) const {
  const std::string lower = to_lower(without_domain(name));
  const bool is_blanked = lower.find_first_not_of("x-_") == std::string::npos;
  if (is_blanked || is_address(name) || !is_host_name(lower) || parse_integer(lower)) return "";
  return spellings_.contains(lower) ? spellings_.at(lower) : std::string(without_domain(name));
}

std::string HostDirectory::speaker_of(const Clue& clue) const {
  const Speaker& who = clue.speaker;
  const Logs& logs = incident_.logs;
  if (!who.host.empty()) return host_named(who.host);
  // "srun:" and "mlx5:" are no hosts.
  const bool has_number =
      who.label.find_first_of("0123456789") != std::string::npos && !who.label.starts_with("mlx");
  if (!who.label.empty() && (has_number || is_host(host_named(who.label)))) return host_named(who.label);
  if (logs.host_of_rank.contains(who.rank)) return host_named(logs.host_of_rank.at(who.rank));
  if (logs.host_of_task.contains(who.task)) return host_named(logs.host_of_task.at(who.task));
  if (const auto adapter = adapter_at(clue.address)) return adapter->host;
  // A file or its folder may be called after its host: gpu7.dmesg, or gpu7/messages.
  const auto parts = split(logs.files[clue.file], '/');
  for (size_t back = 1; back <= std::min<size_t>(2, parts.size()); ++back) {
    if (std::string host = host_named(parts[parts.size() - back]); !host.empty() && is_host(host))
      return host;
  }
  return "";
}

void HostDirectory::add_address(const std::string& address, const Adapter& adapter) {
  if (address.empty() || adapter.host.empty()) return;
  Adapter& known = addresses_.try_emplace(plain_address(address), adapter).first->second;
  if (known.host != adapter.host) known = {};
}

std::optional<HostDirectory::Adapter> HostDirectory::adapter_at(const std::string& address) const {
  const auto found = addresses_.find(plain_address(address));
  return found != addresses_.end() && !found->second.host.empty() ? std::optional(found->second)
                                                                  : std::nullopt;
}

std::optional<HostDirectory::Adapter> HostDirectory::on_fabric(const std::string& name,
                                                               const Clue& seen_by) const {
  if (!fabric_ || name.empty()) return std::nullopt;
  std::vector<PortRef> ports = fabric_->ports_called(name);
  // A LID holds only on the subnet of the adapter that has sent to it.
  const auto own =
      fabric_->ports_called(seen_by.device.empty() ? seen_by.host() : seen_by.host() + " " + seen_by.device);
  std::erase_if(ports, [&](PortRef port) {
    return !own.empty() &&
           std::ranges::none_of(own, [&](PortRef each) { return each->subnet == port->subnet; });
  });
  const Place place = ports.size() == 1 ? places_.place(ports[0]) : Place();
  return place.host().empty() ? std::nullopt
                              : std::optional(Adapter{host_named(place.host()), place.device()});
}

void HostDirectory::resolve(Clue& clue) const {
  clue.speaker.host = speaker_of(clue);
  if (const auto found = devices_.find({clue.host(), clue.device});
      found != devices_.end() && !clue.device.empty())
    clue.device = found->second;
  // A GID or a LID names the adapter, while the address beside it is only one of its host.
  auto peer = adapter_at(clue.peer_gid);
  if (!peer) peer = on_fabric(clue.peer_gid.empty() ? "lid:" + clue.peer_lid : guid_in(clue.peer_gid), clue);
  if (!peer && clue.peer_gid.empty()) peer = adapter_at("LID " + clue.peer_lid);
  if (!peer) peer = adapter_at(clue.peer);
  if (peer) {
    clue.peer = peer->host;
    clue.peer_is_host = true;
    if (!peer->device.empty()) clue.peer_device = peer->device;
    return;
  }
  const std::string address = plain_address(clue.peer);
  const std::string host = host_named(clue.peer);
  clue.peer_is_host =
      !host.empty() && !host.starts_with("i-") && (is_host(host) || clue.peer.find('.') == std::string::npos);
  clue.peer = is_address(address)                               ? address
              : clue.peer_is_host || host.starts_with("i-")     ? host
              : is_address(plain_address(clue.peer_gid))        ? plain_address(clue.peer_gid)
              : !clue.peer_lid.empty() && clue.peer_gid.empty() ? "LID " + clue.peer_lid
                                                                : "";
}

Places HostDirectory::ends_of(const std::string& host, const std::string& device,
                              const std::string& port) const {
  if (host.empty()) return {};
  if (device.empty()) return {fleet_place(host)};
  Places ends{device_place(fleet_place(host), device).at_port(parse_integer<unsigned>(port))};
  const auto ports =
      fabric_ ? fabric_->ports_called(fmt::format("{} {}", host, device)) : std::vector<PortRef>();
  if (ports.size() == 1 && ports[0].peer()) ends.push_back(places_.place(ports[0].peer()));
  return ends;
}

std::optional<Place> HostDirectory::place_at_lid(const std::string& lid, const std::string& port) const {
  const auto ports = fabric_ ? fabric_->ports_called("lid:" + lid + (port.empty() ? "" : "/" + port))
                             : std::vector<PortRef>();
  return ports.size() == 1 ? std::optional(places_.place(ports[0])) : std::nullopt;
}

}  // namespace rdmakit
