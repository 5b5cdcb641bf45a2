#include "base/scanner.hpp"
#include "base/text.hpp"
#include "source/saved/diags_messages.hpp"
#include "source/saved/saved_fabric.hpp"

namespace rdmakit {
namespace {

/// "S-0002c90300001100", with its quotation marks.
NodeRef node_with_id(SweepBuilder& fabric, Scanner& scanner) {
  const bool opened = scanner.skip("\"");
  const NodeType type = scanner.skip("S-")   ? NodeType::switch_
                        : scanner.skip("H-") ? NodeType::ca
                        : scanner.skip("R-") ? NodeType::router
                                             : NodeType::unknown;
  const auto guid = scanner.hex();
  if (!opened || type == NodeType::unknown || !guid || !scanner.skip("\"")) {
    throw UsageError("expected a node ID such as \"S-0002c90300001100\"");
  }
  NodeRef node = fabric.add_node(*guid);
  fabric.edit(node).type = type;
  return node;
}

/// `[3]`, then perhaps `[ext 9]` and a port GUID in parentheses.
PortRef port_with_number(SweepBuilder& fabric, NodeRef node, Scanner& scanner) {
  if (!scanner.skip("[")) throw UsageError("expected a port number in brackets");
  PortRef port = fabric.add_port(node, checked_port_number(scanner.decimal()));
  if (!scanner.skip("]")) throw UsageError("expected ']' after the port number");
  if (scanner.skip("[ext")) scanner.skip_past("]");
  if (scanner.skip("(")) {
    fabric.edit(port).port_guid = scanner.hex();
    scanner.skip(")");
  }
  return port;
}

std::optional<Lid> lid_after(Scanner& scanner, std::string_view words) {
  const uint64_t lid = scanner.skip(words) ? scanner.decimal().value_or(0) : 0;
  return lid > 0 && lid <= 0xffff ? std::optional(static_cast<Lid>(lid)) : std::nullopt;
}

/// The comment of a cable line: `# lid 1 lmc 0 "peer's name" lid 3 4xHDR`.
void read_cable_comment(Port& port, Port& peer, Node& far_node, Scanner& scanner) {
  if (!scanner.skip("#")) return;
  if (const auto lid = lid_after(scanner, "lid")) port.lid = lid;
  if (scanner.skip("lmc")) scanner.decimal();
  const auto name = scanner.quoted();
  if (name && far_node.name.empty()) far_node.name = trim(*name);
  if (const auto lid = lid_after(scanner, "lid")) peer.lid = lid;
  const uint64_t width = scanner.decimal().value_or(0);
  const auto speed = scanner.skip("x") ? parse_link_speed(scanner.word()) : std::nullopt;
  if (speed && width >= 1 && width <= 12)
    port.rate = peer.rate = LinkRate{static_cast<uint8_t>(width), *speed};
}

void read_cable_line(SweepBuilder& fabric, NodeRef node, Scanner& scanner) {
  PortRef port = port_with_number(fabric, node, scanner);
  PortRef peer = port_with_number(fabric, node_with_id(fabric, scanner), scanner);
  if ((port.peer() && port.peer() != peer) || (peer.peer() && peer.peer() != port)) {
    throw UsageError("an earlier line gives one of these ports another cable");
  }
  fabric.connect(port, peer);
  fabric.edit(port).physical_state = fabric.edit(peer).physical_state = PhysicalState::link_up;
  read_cable_comment(fabric.edit(port), fabric.edit(peer), fabric.edit(peer.node()), scanner);
}

bool is_decoration(std::string_view line) {
  Scanner scanner(line);
  for (const char* start : {"#", "vendid", "devid", "sysimgguid", "switchguid", "caguid", "rtguid", "Chassis",
                            "Non-Chassis", "Hostname", "ibwarn:"}) {
    if (scanner.skip(start)) return true;
  }
  return false;
}

}  // namespace

Sweep parse_ibnetdiscover_text(const InputFile& file) {
  SweepBuilder fabric;
  NodeRef node;
  LineReader lines(file);
  while (const auto line = lines.next()) {
    if (is_decoration(*line)) continue;
    lines.locate_errors([&] {
      Scanner scanner(*line);
      if (line->starts_with('[')) {
        if (!node) throw UsageError("a cable comes before any node");
        read_cable_line(fabric, node, scanner);
      } else if ((scanner.skip("Switch") || scanner.skip("Ca") || scanner.skip("Rt")) &&
                 !scanner.rest().empty()) {
        const PortNumber count = checked_port_number(scanner.decimal());
        node = node_with_id(fabric, scanner);
        for (unsigned number = 1; node->is_switch() && number <= count; ++number)
          fabric.add_port(node, static_cast<PortNumber>(number));
        if (const auto name = scanner.skip("#") ? scanner.quoted() : std::nullopt)
          fabric.edit(node).name = trim(*name);
      } else if (const auto lost = parse_lost_smp(*line)) {
        fabric.add_gap(unlocated_gap(*lost));
      } else {
        throw UsageError("{} is not a line that ibnetdiscover prints", excerpt(*line));
      }
    });
  }
  if (fabric.topology().nodes().empty()) throw lines.error("the file ends before its first node");
  // The listing has every cable, so a port that it passes over is down, unless queries were lost.
  for (PortRef port : fabric.topology().ports()) {
    if (!port.peer() && fabric.sweep().gaps.empty()) fabric.edit(port).state = PortState::down;
  }
  return std::move(fabric).finish();
}

}  // namespace rdmakit
