#include "report/fabric/common.hpp"

#include "analysis/fabric/gaps.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

Problem problem_of_gap(const Fabric& fabric, const Gap& gap) {
  Problem problem{gap_sentence(fabric, gap), {{"kind", to_string(gap.kind)}}};
  const NamedValues place{
      {"guid", guid_text(gap.guid)}, {"port", gap.port},           {"name", gap.name},    {"lid", gap.lid},
      {"route", gap.route},          {"attribute", gap.attribute}, {"reason", gap.reason}};
  for (const NamedValue& field : place) {
    if (!field.second.text().empty()) problem.where.push_back(field);
  }
  return problem;
}

}  // namespace

void describe_source(Report& report, const Fabric& fabric) {
  report.host = fabric.host;
  report.time = fabric.time;
  size_t unidentified = 0;
  for (const Gap& gap : fabric.gaps) {
    if (!gap.elsewhere) report.problems.push_back(problem_of_gap(fabric, gap));
    if (gap.elsewhere && gap.kind == GapKind::silent_neighbor) ++unidentified;
  }
  if (fabric.cabling_is_cached)
    report.notes.emplace_back("far ends are as the cache has them: a cable that was moved since is not seen");
  if (unidentified > 0) {
    report.notes.push_back(fmt::format(
        "outside the selection, nothing answers beyond {}; another adapter of a selected host could be there",
        counted(unidentified, "port")));
  }
}

void write_port_identity(JsonWriter& json, const FabricPort& port) {
  json.member("guid", guid_text(port.node->guid));
  json.member("port", port.number);
  json.member("name", port.node->name);
}

void write_peer(JsonWriter& json, const FabricPort& port) {
  if (port.peer == nullptr) return json.member("peer", Value());
  json.key("peer").object([&] {
    write_port_identity(json, *port.peer);
    json.member("type", type_value(*port.peer->node));
  });
}

Labels port_key_labels(const FabricPort& port) {
  return {{"guid", guid_text(port.node->guid)}, {"port", port.number}};
}

Value type_value(const FabricNode& node) {
  return node.type != NodeType::unknown ? Value(to_string(node.type)) : Value();
}

Value state_value(const FabricPort& port) {
  return port.state != PortState::unknown ? Value(to_string(port.state)) : Value();
}

Value width_value(const std::optional<LinkRate>& rate) {
  return rate ? Value(rate->width) : Value();
}

Value speed_value(const std::optional<LinkRate>& rate) {
  return rate ? Value(to_string(rate->speed)) : Value();
}

Value gbps_value(const std::optional<LinkRate>& rate) {
  return rate ? Value(rate->gbps()) : Value();
}

Value bytes_per_second_value(const std::optional<LinkRate>& rate) {
  return rate ? Value(rate->gbps() * 1e9 / 8) : Value();
}

Value link_digest(const FabricPort& port) {
  const bool in_use = port.state == PortState::active || port.state == PortState::unknown;
  return in_use && port.rate ? Value(port.rate->text()) : state_value(port);
}

Tone link_tone(const FabricPort& port) {
  if (port.state == PortState::init || port.state == PortState::armed) return Tone::warning;
  return port.state == PortState::down ? Tone::faint : Tone::plain;
}

}  // namespace rdmakit
