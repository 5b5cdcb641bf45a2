#include "base/text.hpp"
#include "source/saved/saved_fabric.hpp"
#include "store/json_input.hpp"

namespace rdmakit {
namespace {

constexpr uint64_t newest_snapshot_schema = 1;
constexpr uint64_t widest_link = 12;

template <class T>
std::optional<T> number_in(const Json& object, const char* name) {
  const Json* member = optional_member(object, name);
  if (member == nullptr) return std::nullopt;
  return static_cast<T>(as_unsigned(*member, name, std::numeric_limits<T>::max()));
}

std::string text_in(const Json& object, const char* name) {
  const Json* member = optional_member(object, name);
  return member != nullptr ? as_text(*member, name) : std::string();
}

/// A member that is text in a form that `parse` knows.
template <class Parse>
auto parsed_in(const Json& object, const char* name, const Parse& parse) -> decltype(parse("")) {
  const Json* member = optional_member(object, name);
  if (member == nullptr) return std::nullopt;
  const auto value = parse(as_text(*member, name));
  if (!value) throw UsageError("\"{}\" cannot be {}", name, excerpt(as_text(*member, name)));
  return value;
}

template <class Visit>
void for_each_in(const Json& object, const char* name, const Visit& visit) {
  const Json* member = optional_member(object, name);
  if (member == nullptr) return;
  if (!member->is_array()) throw UsageError("\"{}\" is not an array", name);
  for (const Json& element : *member) visit(element);
}

/// Counters that a later release adds are passed over.
template <class Visit>
void for_each_counter_in(const Json& object, const char* name, const Visit& visit) {
  const Json* member = optional_member(object, name);
  if (member == nullptr) return;
  if (!member->is_object()) throw UsageError("\"{}\" is not an object", name);
  for (const auto& item : member->items()) {
    const auto counter = find_port_counter(item.key());
    if (counter && !item.value().is_null()) visit(*counter, as_unsigned(item.value(), item.key()));
  }
}

/// A port that is only mentioned as a far end stays unselected.
FabricPort& port_named_by(Fabric& fabric, const Json& object) {
  const auto guid = parsed_in(object, "guid", parse_hex);
  if (!guid) throw UsageError("\"guid\" is missing");
  FabricNode& node = fabric.node(*guid);
  if (node.name.empty()) node.name = text_in(object, "name");
  node.type = parsed_in(object, "type", parse_node_type).value_or(node.type);
  const PortNumber number = checked_port_number(as_unsigned(required_member(object, "port"), "port"));
  if (FabricPort* known = node.find_port(number)) return *known;
  FabricPort& port = fabric.port(node, number);
  port.selected = false;
  return port;
}

void read_link(FabricPort& port, const Json& row) {
  port.state = parsed_in(row, "state", parse_port_state).value_or(PortState::unknown);
  port.physical_state =
      parsed_in(row, "physical_state", parse_physical_state).value_or(PhysicalState::unknown);
  const auto width = number_in<uint8_t>(row, "width");
  const auto speed = parsed_in(row, "speed", parse_link_speed);
  if (width && (*width == 0 || *width > widest_link)) throw UsageError("\"width\" cannot be {}", *width);
  if (width && speed) port.rate = LinkRate{*width, *speed};

  LinkAbilities& abilities = port.abilities;
  abilities.fastest_supported = parsed_in(row, "fastest_supported", parse_link_speed);
  for_each_in(row, "enabled_widths", [&](const Json& lanes) {
    abilities.enabled_widths |=
        static_cast<uint16_t>(1U << as_unsigned(lanes, "enabled_widths", widest_link));
  });
  for_each_in(row, "enabled_speeds", [&](const Json& name) {
    if (const auto enabled = parse_link_speed(as_text(name, "enabled_speeds"))) {
      abilities.enabled_speeds |= static_cast<uint16_t>(1U << static_cast<unsigned>(*enabled));
    }
  });
}

FabricPort& read_port_row(Fabric& fabric, const Json& row) {
  FabricPort& port = port_named_by(fabric, row);
  if (port.selected)
    throw UsageError("port {} of {} is listed twice", port.number, guid_text(port.node->guid));
  port.selected = true;
  port.lid = number_in<Lid>(row, "lid");
  if (port.lid == 0) port.lid.reset();
  if (const Json* lmc = optional_member(row, "lmc"))
    port.lmc = static_cast<uint8_t>(as_unsigned(*lmc, "lmc", 7));
  port.port_guid = parsed_in(row, "port_guid", parse_hex);
  port.node->vendor_id = number_in<uint32_t>(row, "vendor_id");
  port.node->device_id = number_in<uint16_t>(row, "device_id");
  read_link(port, row);
  if (const Json* peer = optional_member(row, "peer")) connect(port, port_named_by(fabric, *peer));
  for_each_counter_in(row, "counters",
                      [&](PortCounter counter, uint64_t value) { port.counters.set(counter, value); });
  for_each_in(row, "saturated", [&](const Json& name) {
    const auto counter = find_port_counter(as_text(name, "saturated"));
    if (counter && port.counters[*counter]) port.counters.set(*counter, *port.counters[*counter], true);
  });
  return port;
}

Gap read_gap(const Json& problem) {
  const auto kind = parse_gap_kind(text_in(problem, "kind"));
  return {.kind = kind.value_or(GapKind::other),
          .guid = parsed_in(problem, "guid", parse_hex),
          .port = number_in<PortNumber>(problem, "port"),
          .attribute = text_in(problem, "attribute"),
          .reason = text_in(problem, kind ? "reason" : "error"),
          .route = text_in(problem, "route"),
          .lid = number_in<Lid>(problem, "lid"),
          .name = text_in(problem, "name")};
}

bool truth_in(const Json& object, const char* name, bool otherwise) {
  const Json* member = optional_member(object, name);
  if (member != nullptr && !member->is_boolean()) throw UsageError("\"{}\" is not true or false", name);
  return member != nullptr ? member->get<bool>() : otherwise;
}

void read_snapshot_head(Fabric& fabric, const Json& head) {
  if (optional_member(head, "state") != nullptr) throw UsageError("this is a state file; give it to --state");
  if (const uint64_t schema = as_unsigned(required_member(head, "schema"), "schema");
      schema > newest_snapshot_schema) {
    throw UsageError("its schema is {}, and this release reads up to {}; upgrade", schema,
                     newest_snapshot_schema);
  }
  if (optional_member(head, "ports") == nullptr || !head["ports"].is_array()) {
    throw UsageError("it has no \"ports\"; a snapshot comes from 'ibfabricerr sweep --json'");
  }
  fabric.host = text_in(head, "host");
  if (truth_in(head, "time_known", true)) fabric.time = parsed_in(head, "time", parse_rfc3339);
  fabric.whole = truth_in(head, "whole_fabric", true);
  fabric.totals = truth_in(head, "totals", false);
  fabric.cabling_is_cached = truth_in(head, "cabling_cached", false);
  for_each_in(head, "problems", [&](const Json& problem) { fabric.gaps.push_back(read_gap(problem)); });
  if (!truth_in(head, "complete", true) && fabric.gaps.empty())
    fabric.gaps.push_back({.reason = "the snapshot is incomplete"});
}

template <class ReadHead>
void naming_the_file(const InputFile& file, const ReadHead& read_head) {
  try {
    read_head();
  } catch (const UsageError& error) {
    throw UsageError("{}:1: {}", file.name, error.what());
  }
}

}  // namespace

Fabric parse_snapshot(const InputFile& file) {
  Fabric fabric;
  const Json head = parse_json(file, "ports", [&](const Json& row) { read_port_row(fabric, row); });
  naming_the_file(file, [&] { read_snapshot_head(fabric, head); });
  return fabric;
}

FabricHistory parse_fabric_state(const InputFile& file) {
  FabricHistory history;
  history.last.whole = false;
  const Json head = parse_json(file, "ports", [&](const Json& row) {
    const FabricPort& port = read_port_row(history.last, row);
    PortHistory past{parsed_in(row, "read_time", parse_rfc3339)};
    for_each_counter_in(row, "carried", [&](PortCounter counter, uint64_t value) {
      past.carried.emplace_back(counter, value);
    });
    if (past.read_time || !past.carried.empty()) history.ports.emplace(&port, std::move(past));
  });
  naming_the_file(file, [&] {
    if (!required_member(head, "ports").is_array()) throw UsageError("\"ports\" is not an array");
    history.last.time = parsed_in(head, "time", parse_rfc3339);
  });
  return history;
}

}  // namespace rdmakit
