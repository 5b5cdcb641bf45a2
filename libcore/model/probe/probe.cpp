#include "model/probe/probe.hpp"

#include <fmt/format.h>

#include "model/fleet/fleet.hpp"

namespace rdmakit {

Place ProbedAdapter::place() const {
  return device_place(fleet_place(host), device).at_port(port);
}

std::string AbsentRank::title() const {
  return fmt::format("rank {}{}", rank, host.empty() ? "" : " (" + host + ")");
}

Place address_place(std::string address) {
  return Place({.name = std::move(address), .seen_from = Place::SeenFrom::trace, .is_switch = true});
}

}  // namespace rdmakit
