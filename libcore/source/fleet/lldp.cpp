#include "source/fleet/lldp.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "store/json_input.hpp"

// In this form of lldpctl's output, each member is an array of objects.
namespace rdmakit {
namespace {

const Json& first_lldp_row(const Json& object, const char* name) {
  static const Json none = Json::object();
  const Json::array_t& rows = optional_array(object, name);
  return rows.empty() ? none : rows[0];
}

std::string lldp_value(const Json& object, const char* name) {
  return std::string(trim(optional_text(first_lldp_row(object, name), "value")));
}

bool says_it_is_a_switch(const Json& chassis) {
  return std::ranges::any_of(optional_array(chassis, "capability"), [](const Json& each) {
    const std::string type = optional_text(each, "type");
    return (type == "Bridge" || type == "Router") && is_flag_set(each, "enabled");
  });
}

Neighbour parse_neighbour(const Json& interface) {
  const Json& chassis = first_lldp_row(interface, "chassis");
  const Json& port = first_lldp_row(interface, "port");
  Neighbour neighbour{optional_text(interface, "name"), lldp_value(chassis, "id"),
                      lldp_value(chassis, "name"), lldp_value(port, "id"), lldp_value(port, "descr")};
  // Nobody finds a port by its MAC address, and such a switch puts the port's name into the description.
  if (optional_text(first_lldp_row(port, "id"), "type") == "mac" && !neighbour.description.empty())
    std::swap(neighbour.port, neighbour.description);
  return neighbour;
}

std::vector<Neighbour> neighbours_in(const Json& document) {
  if (!required_member(document, "lldp").is_array()) throw UsageError("it is in another form");
  // By interface and by whether they claim to be switches, since an adapter's own firmware may speak too.
  std::map<std::string, std::map<bool, std::vector<Neighbour>>> heard;
  for (const Json& interface : optional_array(first_lldp_row(document, "lldp"), "interface")) {
    const Neighbour neighbour = parse_neighbour(interface);
    if (neighbour.title().empty()) continue;
    auto& others = heard[neighbour.netdev][says_it_is_a_switch(first_lldp_row(interface, "chassis"))];
    // One switch may speak both LLDP and CDP.
    if (others.empty() || others[0].title() != neighbour.title()) others.push_back(neighbour);
  }
  std::vector<Neighbour> neighbours;
  for (const auto& [netdev, by_claim] : heard) {
    if (const auto& best = by_claim.rbegin()->second; best.size() == 1) neighbours.push_back(best[0]);
  }
  return neighbours;
}

}  // namespace

std::vector<Neighbour> parse_lldp_neighbours(const InputFile& file) {
  if (trim(file.text).empty()) throw UsageError("{} has no output of lldpctl; is lldpd running?", file.name);
  if (!trim(file.text).starts_with('{'))
    throw UsageError("{} is not the output of 'lldpctl -f json0'", file.name);
  const Json document = parse_json(file);
  try {
    return neighbours_in(document);
  } catch (const UsageError& cause) {
    throw UsageError("{} is not the output of 'lldpctl -f json0': {}", file.name, cause.what());
  }
}

}  // namespace rdmakit
