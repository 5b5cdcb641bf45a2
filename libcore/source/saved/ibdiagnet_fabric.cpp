#include "source/saved/ibdiagnet_fabric.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "base/error.hpp"
#include "base/scanner.hpp"
#include "base/text.hpp"
#include "source/saved/text_values.hpp"

namespace rdmakit {
namespace {

Guid node_guid_in(const CsvTable& row) {
  return row.required_number({"NodeGUID"});
}

PortNumber port_number_in(const CsvTable& row) {
  return checked_port_number(row.required_number({"PortNum", "PortNumber"}));
}

std::string_view known_text(const CsvTable& row, std::string_view column) {
  const std::string_view text = row.text({column}).value_or("");
  return equals_ignoring_case(text, "N/A") || equals_ignoring_case(text, "UNKNOWN") ? "" : text;
}

void require_room(size_t used, std::string_view what) {
  if (used > Topology::most_ports)
    throw UsageError("there are more {} than the limit of {}", what, with_commas(Topology::most_ports));
}

/// ibdiagnet packs a byte each, lowest first: PortInfo's speeds, its extended speeds, Mellanox's FDR10, and
/// the second extension. The result has bit n for LinkSpeed n.
uint16_t unpack_speeds(std::optional<uint64_t> shown) {
  constexpr uint64_t extended_speeds_disabled = 30;
  const auto bit = [](LinkSpeed speed) { return uint64_t{1} << static_cast<unsigned>(speed); };
  const uint64_t packed = shown.value_or(0);
  uint64_t mask = packed & 7;
  if (const uint64_t extended = packed >> 8 & 0xff; extended != extended_speeds_disabled)
    mask |= (extended & 15) * bit(LinkSpeed::fdr);
  if ((packed >> 16 & 1) != 0) mask |= bit(LinkSpeed::fdr10);
  if ((packed >> 24 & 0xff) != 0) mask |= bit(LinkSpeed::xdr);
  return static_cast<uint16_t>(mask);
}

void read_port_info(Port& port, const CsvTable& row) {
  port.port_guid = row.number({"PortGUID"});
  port.lmc = saved_lmc(row.number({"LMC"}));
  port.state = port_state_from_code(row.number({"PortState"}).value_or(0));
  if (const auto code = row.number({"PortPhyState"})) port.physical_state = physical_state_from_code(*code);
  if (port.number == 0 || port.link_is_down()) return;

  const uint16_t lanes = lanes_of_width_code(row.number({"LinkWidthActv"}).value_or(0));
  if (std::has_single_bit(lanes))
    port.rate = saved_rate(std::countr_zero(lanes), fastest_in(unpack_speeds(row.number({"LinkSpeedActv"}))));
  const uint16_t supported = unpack_speeds(row.number({"LinkSpeedSup"}));
  // All ones in an Enabled field means "whatever is supported".
  port.abilities = {
      lanes_of_width_code(row.number({"LinkWidthEn"}).value_or(0) & row.number({"LinkWidthSup"}).value_or(0)),
      static_cast<uint16_t>(unpack_speeds(row.number({"LinkSpeedEn"})) & supported), fastest_in(supported)};
}

/// The gap for "No response for MAD PMPortCountersGet". Nothing for a query that a sweep does not need, such
/// as that for a cable's serial number.
std::optional<Gap> gap_for_unanswered(std::string_view summary) {
  struct Query {
    std::string_view mad;
    GapKind kind;
    std::string_view attribute;
  };
  constexpr std::array<Query, 9> needed{{
      {"SMPNodeInfo", GapKind::node_query, "NodeInfo"},
      {"SMPNodeDesc", GapKind::node_query, "NodeDescription"},
      {"SMPSwitchInfo", GapKind::node_query, "SwitchInfo"},
      {"SMPPortInfo", GapKind::node_query, "PortInfo"},
      {"PMClassPortInfo", GapKind::counter_query, "ClassPortInfo"},
      {"PMPortCounters", GapKind::counter_query, "PortCounters"},
      {"PMPortCountersExtended", GapKind::counter_query, "PortCountersExtended"},
      {"PMPortRcvErrorDetails", GapKind::counter_query, "PortRcvErrorDetails"},
      {"PMPortXmitDiscardDetails", GapKind::counter_query, "PortXmitDiscardDetails"},
  }};
  Scanner scanner(summary);
  if (!scanner.skip_past("for MAD"))
    return Gap{.kind = GapKind::node_query, .attribute = "a query", .reason = "no answer"};
  const std::string_view mad = scanner.word();
  for (const Query& query : needed) {
    Scanner name(mad);
    if (name.skip(query.mad) && (name.rest().empty() || name.skip("Get") || name.skip("Mad")))
      return Gap{.kind = query.kind, .attribute = std::string(query.attribute), .reason = "no answer"};
  }
  return std::nullopt;
}

}  // namespace

void IbdiagnetFabric::read_run_info(const CsvTable& row) {
  if (const auto time = parse_ibdiagnet_time(row.text({"Date"}).value_or(""))) cables_.sweep().time = time;
}

IbdiagnetFabric::NodeExtras& IbdiagnetFabric::extras_of(const CsvTable& row) {
  require_room(extras_.size(), "nodes");
  return extras_[node_guid_in(row)];
}

NodeReadings& IbdiagnetFabric::readings_in(const CsvTable& row) {
  auto& readings = extras_of(row).readings;
  if (!readings) readings = std::make_unique<NodeReadings>();
  return *readings;
}

void IbdiagnetFabric::read_node(const CsvTable& row) {
  Node& node = cables_.edit(cables_.add_node(node_guid_in(row)));
  node.name = row.text({"NodeDesc"}).value_or("");
  const uint64_t type = row.required_number({"NodeType"});
  if (type < 1 || type > static_cast<uint64_t>(NodeType::router))
    throw UsageError("the NodeType is not 1, 2 or 3");
  node.type = static_cast<NodeType>(type);
  if (const auto id = row.number({"VendorID"}); id && *id <= 0xffffff)
    node.vendor_id = static_cast<uint32_t>(*id);
  if (const auto id = row.number({"DeviceID"}); id && *id <= 0xffff)
    node.device_id = static_cast<uint16_t>(*id);
  if (const auto guid = row.number({"SystemImageGUID"}); guid > 0U) node.system_guid = guid;
  extras_of(row).port_count = checked_port_number(row.number({"NumPorts"}).value_or(0));
}

void IbdiagnetFabric::read_node_info(const CsvTable& row) {
  // Firmware that does not keep its uptime gives 0.
  if (const auto seconds = row.number({"HWInfo_UpTime"}); seconds > 0U)
    extras_of(row).uptime_seconds = seconds;
  NodeReadings& readings = readings_in(row);
  readings.psid = known_text(row, "FWInfo_PSID");
  // The wide fields came when the numbers outgrew a byte.
  for (const std::string prefix : {"FWInfo_", "FWInfo_Extended_"}) {
    const auto part = [&](const char* name) {
      return static_cast<uint32_t>(row.number({prefix + name}).value_or(0));
    };
    if (part("Major") != 0)
      readings.firmware = FirmwareVersion{part("Major"), part("Minor"), part("SubMinor")};
  }
}

void IbdiagnetFabric::read_temperature(const CsvTable& row) {
  readings_in(row).celsius = possible_celsius(parse_real(row.text({"CurrentTemperature"}).value_or("")));
}

void IbdiagnetFabric::read_chassis_label(const CsvTable& row) {
  NodeReadings& readings = readings_in(row);
  readings.serial = known_text(row, "SerialNumber");
  readings.part_number = known_text(row, "PartNumber");
}

void IbdiagnetFabric::read_switch(const CsvTable& row) {
  extras_of(row).has_enhanced_port_0 = row.number({"ENP0"}) == 1U;
}

void IbdiagnetFabric::read_port(const CsvTable& row) {
  const NodeRef node = cables_.add_node(node_guid_in(row));
  const PortNumber number = port_number_in(row);
  const auto lid = row.number({"LID"});
  if (number == 0) {
    read_port_info(extras_of(row).port_0.emplace(Port{.lid = unicast_lid(lid.value_or(0))}), row);
    return;
  }
  const PortRef port = cables_.add_port(node, number);
  read_port_info(cables_.edit(port), row);
  cables_.set_lid(port, lid, Told::in_own_record);
  if (row.number({"PartEnfInb"}) == 1U || row.number({"PartEnfOutb"}) == 1U) enforcing_.insert(port);
}

void IbdiagnetFabric::read_label(const CsvTable& row) {
  const std::string_view label = row.text({"Label"}).value_or("");
  require_room(labels_.size(), "ports");
  if (!label.empty() && !equals_ignoring_case(label, "N/A"))
    labels_[{node_guid_in(row), port_number_in(row)}] = label;
}

void IbdiagnetFabric::read_link(const CsvTable& row) {
  const auto end = [&](std::string_view guid, std::string_view number) {
    const NodeRef node = cables_.add_node(row.required_number({guid}));
    return cables_.add_port(node, checked_port_number(row.required_number({number})));
  };
  const PortRef first = end("NodeGuid1", "PortNum1");
  if (!cables_.add_cable(first, end("NodeGuid2", "PortNum2"), std::nullopt))
    throw UsageError("an earlier row gives one of these ports another cable");
  has_links_ = true;
}

void IbdiagnetFabric::find_counter_columns(const CsvTable& table) {
  counter_columns_ = {};
  has_counter_section_ = true;
  for (size_t column = 0; column < table.columns().size(); ++column) {
    const std::string heading = to_lower(table.columns()[column]);
    std::string_view name = heading;
    for (const std::string_view ending : {"extended", "ext"}) {
      if (name.ends_with(ending)) name.remove_suffix(ending.size());
    }
    const auto counter = find_port_counter(name);
    if (!counter) continue;
    CounterColumns& columns = counter_columns_[static_cast<size_t>(*counter)];
    (name != heading || describe(*counter).info.bits == 64 ? columns.wide : columns.narrow) = column;
  }
}

void IbdiagnetFabric::read_counters(const CsvTable& row) {
  const auto value_in = [&](std::optional<size_t> column) {
    return column ? row.number_at(*column) : std::nullopt;
  };
  PortSample sample;
  for (const PortCounterInfo& counter : port_counters()) {
    const CounterColumns& columns = counter_columns_[static_cast<size_t>(counter.id)];
    set_from_narrow_and_wide(sample, counter.id, value_in(columns.narrow), value_in(columns.wide));
  }
  const NodeRef node = cables_.add_node(node_guid_in(row));
  const PortNumber number = port_number_in(row);
  if (sample.empty() && number == 0) return;
  const PortRef port = cables_.add_port(node, number);
  if (!sample.empty()) counted_.insert(port);
  cables_.sweep().sample(port) = std::move(sample);
}

/// ibdiagnet reads the counters twice, a second apart unless it is told otherwise.
void IbdiagnetFabric::read_rises(const CsvTable& row) {
  PortSample rises;
  for (const PortCounterInfo& counter : port_counters()) {
    if (!is_fault(counter.info.symptom)) continue;
    const CounterColumns& columns = counter_columns_[static_cast<size_t>(counter.id)];
    // One of the two may be stuck, or not count at all.
    for (const auto column : {columns.narrow, columns.wide}) {
      const uint64_t rise = column ? row.number_at(*column).value_or(0) : 0;
      if (can_be_count(rise) && rise > rises[counter.id].value_or(0)) rises.set(counter.id, rise);
    }
  }
  if (rises.empty()) return;
  const PortRef port = cables_.add_port(cables_.add_node(node_guid_in(row)), port_number_in(row));
  cables_.sweep().rises_during_read[port.id()] = std::move(rises);
}

/// Its columns are only numbered. From the twelfth on, each rate has its coefficient and then its magnitude.
void IbdiagnetFabric::read_bit_errors(const CsvTable& row) {
  const auto rate_from = [&](int field) -> std::optional<BitErrorRate> {
    const auto coefficient = row.number({fmt::format("field{}", field)});
    const auto magnitude = row.number({fmt::format("field{}", field + 1)});
    if (!coefficient || !magnitude || *coefficient > UINT8_MAX || *magnitude > UINT8_MAX) return std::nullopt;
    const BitErrorRate rate{static_cast<uint8_t>(*coefficient), static_cast<uint8_t>(*magnitude)};
    return *magnitude > 0 && rate.value() < 1 ? std::optional(rate) : std::nullopt;
  };
  constexpr int first_field = 12;
  const BitErrors errors{.raw = rate_from(first_field),
                         .effective = rate_from(first_field + 2),
                         .symbol = rate_from(first_field + 4)};
  if (errors == BitErrors() || port_number_in(row) == 0) return;
  physical_.ports[cables_.add_port(cables_.add_node(node_guid_in(row)), port_number_in(row)).id()].errors =
      errors;
}

/// The row holds the managers' key too, which is never looked at.
void IbdiagnetFabric::read_manager(const CsvTable& row) {
  if (!row.text({"SmState"})) return;
  SubnetManager manager{node_guid_in(row), port_number_in(row)};
  if (const auto state = row.number({"SmState"});
      state && *state <= static_cast<uint64_t>(ManagerState::master))
    manager.state = static_cast<ManagerState>(*state);
  if (const auto priority = row.number({"Priority"})) manager.priority = static_cast<uint8_t>(*priority);
  auto& managers = cables_.sweep().managers;
  if (!managers) managers.emplace();
  constexpr size_t most_managers = 1000;
  if (managers->size() == most_managers)
    throw UsageError("there are more subnet managers than the limit of {}", with_commas(most_managers));
  if (std::ranges::none_of(*managers, [&](const auto& known) { return known.has_place_of(manager); }))
    managers->push_back(manager);
}

/// A row is one entry of one port's table. With other columns than these, it is left to the .pkey file.
void IbdiagnetFabric::read_partition(const CsvTable& row) {
  const auto key = row.number({"PKey", "PKeyBase"});
  const auto number = row.number({"LocalPortNum", "PortNum", "PortNumber"});
  const auto membership = row.number({"Membership"});
  if (!key || *key > UINT16_MAX || !number || !membership) return;
  require_room(partitions_.size(), "ports");
  partitions_[{node_guid_in(row), checked_port_number(number)}].add(
      partition_of(static_cast<PKey>(*key)) | (*membership != 0 ? full_member_bit : PKey{0}));
}

void IbdiagnetFabric::complete_managers() {
  auto& managers = cables_.sweep().managers;
  // The master may be in the part that is lost.
  if (!cables_.sweep().whole && masters_among(managers).empty()) managers.reset();
  if (!managers) return;
  for (SubnetManager& manager : *managers) {
    const NodeRef node = cables_.topology().find_node(manager.guid);
    if (!node || node.port_count() == 0) continue;
    if (const PortRef port = node->is_switch() ? node.ports()[0] : node.port(manager.port.value_or(0)))
      manager.lid = port->lid;
  }
}

void IbdiagnetFabric::read_error(const CsvTable& row) {
  const std::string event = to_upper(row.text({"EventName"}).value_or(""));
  if (event == "BAD_LINK") has_bad_link_ = true;
  if (event == "DISCOVERY_REACHED_MAX_HOP") cables_.mark_cut_short("ibdiagnet stopped at its limit of hops");
  if (event.starts_with("DUPLICATED_") && event.ends_with("_GUID"))
    cables_.add_gap(
        {.reason = fmt::format("ibdiagnet found {} on more than one node", guid_text(node_guid_in(row)))});
  std::optional<Gap> gap;
  if (event == "NODE_NO_RESPONSE" || event == "PORT_NO_RESPONSE") {
    gap = gap_for_unanswered(row.text({"Summary"}).value_or(""));
  } else if (event == "PORT_INFO_FAILED") {
    gap = Gap{.kind = GapKind::node_query, .attribute = "PortInfo", .reason = "no answer"};
  }
  if (!gap) return;
  gap->guid = node_guid_in(row);
  // A switch's port 0 stands for the switch.
  if (event.starts_with("PORT") && port_number_in(row) != 0) gap->port = port_number_in(row);
  cables_.add_gap(std::move(*gap));
}

void IbdiagnetFabric::complete_node(NodeRef node) {
  if (node->type == NodeType::unknown)
    cables_.mark_cut_short(fmt::format("its section NODES lacks {}", guid_text(node->guid)));
  const NodeExtras& extras = extras_[node->guid];
  cables_.edit(node).uptime_seconds = extras.uptime_seconds;
  if (extras.readings && *extras.readings != NodeReadings()) physical_.nodes[node.id()] = *extras.readings;
  if (node->is_switch()) {
    for (unsigned number = extras.has_enhanced_port_0 ? 0 : 1; number <= extras.port_count; ++number)
      cables_.add_port(node, static_cast<PortNumber>(number));
  }
  for (const PortRef port : node.ports()) {
    Port& facts = cables_.edit(port);
    if (extras.port_0 && port->number == 0) facts = *extras.port_0;
    if (extras.port_0 && node->type != NodeType::ca) {
      facts.lid = extras.port_0->lid;
      facts.lmc = extras.port_0->lmc;
    }
    if (const auto label = labels_.find({node->guid, port->number}); label != labels_.end())
      facts.label = label->second;
    // A table that is cut short would seem to lack keys.
    const auto table =
        cables_.sweep().whole ? partitions_.find({node->guid, port->number}) : partitions_.end();
    const bool is_of_a_host = port.peer() && !(node->is_switch() && port.peer().node()->is_switch());
    if (table != partitions_.end() && is_of_a_host)
      (cables_.sweep().partitions[port.id()] = table->second).is_enforced = enforcing_.contains(port);
  }
}

/// ibdiagnet leaves out what does not answer, and does not always say so.
void IbdiagnetFabric::report_unread_ports() {
  std::set<std::pair<std::optional<Guid>, std::optional<PortNumber>>> reported;
  bool lost_port_info = false;
  for (const Gap& gap : cables_.sweep().gaps) {
    if (gap.kind == GapKind::counter_query) reported.emplace(gap.guid, gap.port);
    lost_port_info = lost_port_info || gap.kind == GapKind::node_query;
  }
  const auto add_gap = [&](GapKind kind, PortRef port, std::string_view attribute) {
    Gap gap = gap_at(kind, port);
    gap.attribute = attribute;
    gap.reason = "no answer";
    cables_.add_gap(std::move(gap));
  };
  bool has_silent_port = false;
  for (const PortRef port : cables_.topology().ports()) {
    const Guid guid = port.node()->guid;
    if (port.node()->is_switch() && port->number != 0 && !port.peer() && port->state > PortState::down) {
      add_gap(GapKind::silent_neighbor, port, "NodeInfo");
      has_silent_port = true;
    }
    // A port that is not active cannot be asked, and has a finding of its own.
    const bool can_answer = port.peer() && port->lid && port->state != PortState::init;
    if (has_counters() && can_answer && !counted_.contains(port) &&
        !reported.contains({guid, port->number}) && !reported.contains({guid, std::nullopt})) {
      add_gap(GapKind::counter_query, port, "PortCounters");
    }
  }
  if (has_counter_section_ && !has_counters())
    cables_.add_gap({.reason = "it has no rows in a section PM_INFO"});
  if (has_bad_link_ && !has_silent_port)
    cables_.add_gap({.reason = "ibdiagnet could not get past one of the links"});
  if (!lost_port_info && !has_bad_link_) cables_.take_uncabled_ports_for_down();
}

Sweep IbdiagnetFabric::finish() {
  if (cables_.topology().node_count() == 0) throw UsageError("the file ends before its first node");
  if (!has_links_) cables_.mark_cut_short("it has no rows in a section LINKS");
  for (const NodeRef node : cables_.topology().nodes()) complete_node(node);
  if (cables_.sweep().whole) report_unread_ports();
  complete_managers();
  std::erase_if(physical_.ports,
                [&](const auto& entry) { return PortRef(cables_.topology(), entry.first)->link_is_down(); });
  if (!physical_.nodes.empty() || !physical_.ports.empty())
    cables_.sweep().physical = std::make_shared<const PhysicalLayer>(std::move(physical_));
  return std::move(cables_).finish();
}

}  // namespace rdmakit
