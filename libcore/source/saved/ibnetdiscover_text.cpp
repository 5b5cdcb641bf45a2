#include "base/scanner.hpp"
#include "base/text.hpp"
#include "source/saved/diags_messages.hpp"
#include "source/saved/saved_fabric.hpp"

namespace rdmakit {
namespace {

/// "S-0002c90300001100", with its quotation marks.
FabricNode& node_with_id(Fabric& fabric, Scanner& scanner) {
  const bool opened = scanner.skip("\"");
  const NodeType type = scanner.skip("S-")   ? NodeType::switch_
                        : scanner.skip("H-") ? NodeType::ca
                        : scanner.skip("R-") ? NodeType::router
                                             : NodeType::unknown;
  const auto guid = scanner.hex();
  if (!opened || type == NodeType::unknown || !guid || !scanner.skip("\"")) {
    throw UsageError("expected a node ID such as \"S-0002c90300001100\"");
  }
  FabricNode& node = fabric.node(*guid);
  node.type = type;
  return node;
}

/// `[3]`, then perhaps `[ext 9]` and a port GUID in parentheses.
FabricPort& port_with_number(Fabric& fabric, FabricNode& node, Scanner& scanner) {
  if (!scanner.skip("[")) throw UsageError("expected a port number in brackets");
  FabricPort& port = fabric.port(node, checked_port_number(scanner.decimal()));
  if (!scanner.skip("]")) throw UsageError("expected ']' after the port number");
  if (scanner.skip("[ext")) scanner.skip_past("]");
  if (scanner.skip("(")) {
    port.port_guid = scanner.hex();
    scanner.skip(")");
  }
  return port;
}

std::optional<Lid> lid_after(Scanner& scanner, std::string_view words) {
  const uint64_t lid = scanner.skip(words) ? scanner.decimal().value_or(0) : 0;
  return lid > 0 && lid <= 0xffff ? std::optional(static_cast<Lid>(lid)) : std::nullopt;
}

/// The comment of a cable line: `# lid 1 lmc 0 "peer's name" lid 3 4xHDR`.
void read_cable_comment(FabricPort& port, Scanner& scanner) {
  if (!scanner.skip("#")) return;
  if (const auto lid = lid_after(scanner, "lid")) port.lid = lid;
  if (scanner.skip("lmc")) scanner.decimal();
  const auto name = scanner.quoted();
  if (name && port.peer->node->name.empty()) port.peer->node->name = trim(*name);
  if (const auto lid = lid_after(scanner, "lid")) port.peer->lid = lid;
  const uint64_t width = scanner.decimal().value_or(0);
  const auto speed = scanner.skip("x") ? parse_link_speed(scanner.word()) : std::nullopt;
  if (speed && width >= 1 && width <= 12)
    port.rate = port.peer->rate = LinkRate{static_cast<uint8_t>(width), *speed};
}

void read_cable_line(Fabric& fabric, FabricNode& node, Scanner& scanner) {
  FabricPort& port = port_with_number(fabric, node, scanner);
  FabricPort& peer = port_with_number(fabric, node_with_id(fabric, scanner), scanner);
  if ((port.peer != nullptr && port.peer != &peer) || (peer.peer != nullptr && peer.peer != &port)) {
    throw UsageError("an earlier line gives one of these ports another cable");
  }
  connect(port, peer);
  port.physical_state = peer.physical_state = PhysicalState::link_up;
  read_cable_comment(port, scanner);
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

Fabric parse_ibnetdiscover_text(const InputFile& file) {
  Fabric fabric;
  FabricNode* node = nullptr;
  LineReader lines(file);
  while (const auto line = lines.next()) {
    if (is_decoration(*line)) continue;
    lines.locate_errors([&] {
      Scanner scanner(*line);
      if (line->starts_with('[')) {
        if (node == nullptr) throw UsageError("a cable comes before any node");
        read_cable_line(fabric, *node, scanner);
      } else if ((scanner.skip("Switch") || scanner.skip("Ca") || scanner.skip("Rt")) &&
                 !scanner.rest().empty()) {
        const PortNumber count = checked_port_number(scanner.decimal());
        node = &node_with_id(fabric, scanner);
        for (unsigned number = 1; node->is_switch() && number <= count; ++number)
          fabric.port(*node, static_cast<PortNumber>(number));
        if (const auto name = scanner.skip("#") ? scanner.quoted() : std::nullopt) node->name = trim(*name);
      } else if (const auto lost = parse_lost_smp(*line)) {
        add_saved_gap(fabric, unlocated_gap(*lost));
      } else {
        throw UsageError("{} is not a line that ibnetdiscover prints", excerpt(*line));
      }
    });
  }
  if (fabric.nodes().empty()) throw lines.error("the file ends before its first node");
  // The listing has every cable, so a port that it passes over is down, unless queries were lost.
  for (FabricPort& port : fabric.ports()) {
    if (port.peer == nullptr && fabric.gaps.empty()) port.state = PortState::down;
  }
  return fabric;
}

}  // namespace rdmakit
