#include "model/fleet/fleet.hpp"

#include "model/place.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace rdmakit {

std::string FleetPort::name() const {
  return short_port_name(device, number);
}

const FleetPort* FleetHost::find_port(std::string_view device, std::optional<unsigned> number) const {
  const auto found = std::ranges::find_if(ports, [&](const FleetPort& port) {
    return port.device == device && port.number == number.value_or(port.number);
  });
  return found != ports.end() ? &*found : nullptr;
}

Place FleetHost::place(std::string device, std::optional<unsigned> port) const {
  return device_place(fleet_place(name), std::move(device)).at_port(port);
}

Places FleetHost::ends_of(const FleetPort* port) const {
  if (port == nullptr) return {place()};
  Places ends{place(port->device, port->number)};
  if (port->links.size() == 1 && port->neighbours.size() == 1) ends.push_back(place_of(port->neighbours[0]));
  return ends;
}

Place place_of(const Neighbour& neighbour) {
  return Place({.name = neighbour.title(), .title = neighbour.title(), .is_switch = true}, {},
               neighbour.port);
}

Place fleet_place(std::string_view host) {
  Place::Names names = host_place(host).names();
  names.seen_from = Place::SeenFrom::fleet;
  return Place(std::move(names));
}

}  // namespace rdmakit
