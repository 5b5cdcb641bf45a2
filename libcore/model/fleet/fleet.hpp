#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "base/hostlist.hpp"
#include "model/fault.hpp"
#include "model/fleet/settings.hpp"
#include "model/problem.hpp"

// What the snapshots of hosts hold, apart from their counters.
namespace rdmakit {

/// The switch port that a physical interface has heard by LLDP. What it did not tell is empty.
struct Neighbour {
  std::string netdev;
  std::string chassis;
  std::string name;
  std::string port;
  std::string description;

  const std::string& title() const { return name.empty() ? chassis : name; }
};

struct FleetPort {
  std::string device;
  unsigned number = 1;
  SettingValues settings = SettingValues(port_settings().size());
  std::vector<std::string> links;     ///< The physical interfaces under it. A bond has several.
  std::vector<Neighbour> neighbours;  ///< Of those that have heard one.

  const std::string& setting(std::string_view name) const {
    return settings.at(setting_index(port_settings(), name));
  }
  /// "mlx5_0", or "mlx4_0/2" for an adapter's second port.
  std::string name() const;
};

/// What a host's own rules have found, now or lately.
struct OwnFinding {
  std::string rule;
  std::string kind;
  Severity severity = Severity::info;
  std::optional<FaultStatus> status;
  bool drains = false;
  std::string device;  ///< Empty for the host as a whole.
  std::optional<unsigned> port;
  std::string evidence;
  std::string advice;
  std::optional<std::string> acknowledged;
  double weight = 0;
  std::optional<TimeSpan> seen;  ///< From when it may have begun until it was last seen.
  NamedValues measurements;

  bool is_over() const { return status > FaultStatus::open; }
  bool needs_attention() const { return severity > Severity::info && !is_over(); }
};

struct FleetHost {
  std::string name;  ///< It may have a domain.
  WallTime time;
  SettingValues settings = SettingValues(host_settings().size());
  std::vector<FleetPort> ports;
  std::vector<OwnFinding> findings;
  Problems problems;

  std::string_view short_name() const { return without_domain(name); }
  const std::string& setting(std::string_view which) const {
    return settings.at(setting_index(host_settings(), which));
  }
  /// Without a number, the device's first.
  const FleetPort* find_port(std::string_view device, std::optional<unsigned> number) const;

  /// Places that name their host, for findings about many.
  Place place(std::string device = {}, std::optional<unsigned> port = {}) const;
  /// The host itself if there is no port. Otherwise that port, and its switch port if it has heard just one.
  Places ends_of(const FleetPort* port) const;
};

Place place_of(const Neighbour& neighbour);
Place fleet_place(std::string_view host);

struct Fleet {
  std::vector<FleetHost> hosts;     ///< Each once, in natural order.
  std::vector<std::string> silent;  ///< Those that should have answered.
  Problems problems;                ///< Of the input, and of the hosts.
};

}  // namespace rdmakit
