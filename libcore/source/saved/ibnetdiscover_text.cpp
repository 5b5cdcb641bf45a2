// ibnetdiscover's topology file, with or without -s, -g and -f, and ibdiagnet's copy of that format.
#include <algorithm>
#include <utility>

#include "base/scanner.hpp"
#include "base/text.hpp"
#include "source/saved/cable_list.hpp"
#include "source/saved/diags_messages.hpp"
#include "source/saved/text_reader.hpp"
#include "source/saved/text_values.hpp"

namespace rdmakit {
namespace {

bool skip_node_keyword(Scanner& scanner) {
  return scanner.skip_any({"Switch", "Ca", "Hca", "Rt"});
}

bool has_node_id(Scanner scanner) {
  return scanner.skip_past("\"") && scanner.skip_any({"S-", "H-", "R-"});
}

bool starts_like_node_line(std::string_view line) {
  Scanner scanner(line);
  if (!skip_node_keyword(scanner) || scanner.skip("0x") || scanner.skip(":")) return false;
  return has_node_id(scanner) || (scanner.decimal() && !is_ibnetdiscover_ports_line(line));
}

/// Prompts such as `[root@admin1 ~]#` and a shell's `[1] 4242` and `[1]+ Done` start with a bracket too.
bool starts_like_cable_line(std::string_view line) {
  Scanner scanner(line);
  if (!scanner.skip("[")) return false;
  if (has_node_id(scanner)) return true;
  if (!scanner.decimal()) return false;
  if (!scanner.skip("]")) return scanner.rest().empty();
  return !scanner.skip_any({"+", "-", "Done", "Exit"}) && !parse_integer(scanner.rest());
}

std::optional<uint64_t> decimal_after(Scanner& scanner, std::string_view words) {
  return scanner.skip(words) ? scanner.decimal() : std::nullopt;
}

std::optional<std::string_view> read_parenthesised(Scanner& scanner) {
  if (!scanner.skip("(")) return std::nullopt;
  const std::string_view rest = scanner.rest();
  const std::string_view text = trim(rest.substr(0, rest.find_first_of(")\"#")));
  scanner.skip(text);
  scanner.skip(")");
  return text;
}

class NetDiscoverReader : public TextReader {
 public:
  bool read_line(const TextLine& line) override;
  Sweep finish() override;

 private:
  void read_comment(std::string_view line);
  void read_node_line(Scanner& scanner);
  void read_cable_line(Scanner& scanner);
  NodeRef read_node_id(Scanner& scanner);
  PortRef read_port(NodeRef node, Scanner& scanner);

  CableList cables_;
  NodeRef node_;
  /// These come before the line of the node that they belong to.
  std::optional<uint64_t> vendor_id_;
  std::optional<uint64_t> device_id_;
  std::optional<Guid> system_guid_;
};

bool NetDiscoverReader::read_line(const TextLine& line) {
  Scanner scanner(line.text);
  if (starts_like_cable_line(line.text)) {
    read_cable_line(scanner);
  } else if (line.text.starts_with('#')) {
    read_comment(line.text);
  } else if (scanner.skip("vendid")) {
    vendor_id_ = scanner.skip("=") ? scanner.hex() : std::nullopt;
  } else if (scanner.skip("devid")) {
    device_id_ = scanner.skip("=") ? scanner.hex() : std::nullopt;
  } else if (scanner.skip("sysimgguid")) {
    system_guid_ = scanner.skip("=") ? scanner.hex() : std::nullopt;
  } else if (scanner.skip_any(
                 {"switchguid", "caguid", "hcaguid", "rtguid", "Chassis", "Non-Chassis", "Hostname"})) {
    return true;
  } else if (starts_like_node_line(line.text)) {
    read_node_line(scanner);
  } else {
    return read_discovery_message(line.text, cables_);
  }
  return true;
}

void NetDiscoverReader::read_comment(std::string_view line) {
  Scanner scanner(line);
  auto& time = cables_.sweep().time;
  if (const auto with_zone = time_in_ibdiagnet_comment(line)) time = with_zone;
  if (!time && scanner.skip("# Topology file: generated on")) time = parse_ctime(scanner.rest());
}

/// `Switch 36 "S-0002c90300001100" # "name" base port 0 lid 3 lmc 0`
void NetDiscoverReader::read_node_line(Scanner& scanner) {
  skip_node_keyword(scanner);
  const PortNumber count = checked_port_number(scanner.decimal());
  node_ = read_node_id(scanner);
  cables_.add_record(node_);
  if (const auto id = std::exchange(vendor_id_, {}); id && *id <= 0xffffff)
    cables_.edit(node_).vendor_id = static_cast<uint32_t>(*id);
  if (const auto id = std::exchange(device_id_, {}); id && *id <= 0xffff)
    cables_.edit(node_).device_id = static_cast<uint16_t>(*id);
  if (const auto guid = std::exchange(system_guid_, {}); guid > 0U) cables_.edit(node_).system_guid = guid;
  if (const auto name = scanner.skip("#") ? scanner.quoted() : std::nullopt)
    cables_.set_name(node_, *name, Told::in_own_record);
  if (!node_->is_switch()) return;
  const auto lid = scanner.skip_past("port 0") ? decimal_after(scanner, "lid") : std::nullopt;
  const uint8_t lmc = saved_lmc(decimal_after(scanner, "lmc"));
  for (unsigned number = 1; number <= count; ++number) {
    const PortRef port = cables_.add_port(node_, static_cast<PortNumber>(number));
    cables_.set_lid(port, lid, Told::in_own_record);
    cables_.edit(port).lmc = lmc;
  }
}

/// `[1](2c90300000101) "S-0002c90300001100"[7] # lid 1 lmc 0 "peer's name" lid 3 4xHDR`
void NetDiscoverReader::read_cable_line(Scanner& scanner) {
  if (!node_) throw UsageError("a cable comes before any node");
  const PortRef port = read_port(node_, scanner);
  const PortRef peer = read_port(read_node_id(scanner), scanner);
  std::optional<LinkRate> rate;
  if (scanner.skip("#")) {
    cables_.set_lid(port, decimal_after(scanner, "lid"), Told::in_own_record);
    if (const auto lmc = decimal_after(scanner, "lmc")) cables_.edit(port).lmc = saved_lmc(lmc);
    if (const auto name = scanner.quoted()) cables_.set_name(peer.node(), *name, Told::as_far_end);
    cables_.set_lid(peer, decimal_after(scanner, "lid"), Told::as_far_end);
    const auto lanes = scanner.decimal();
    if (scanner.skip("x")) rate = saved_rate(lanes, parse_link_speed(scanner.word()));
  }
  if (!cables_.add_cable(port, peer, rate))
    throw UsageError("an earlier line gives one of these ports another cable");
}

/// "S-0002c90300001100", with its quotation marks.
NodeRef NetDiscoverReader::read_node_id(Scanner& scanner) {
  const bool opened = scanner.skip("\"");
  const NodeType type = scanner.skip("S-")   ? NodeType::switch_
                        : scanner.skip("H-") ? NodeType::ca
                        : scanner.skip("R-") ? NodeType::router
                                             : NodeType::unknown;
  const auto guid = scanner.hex();
  if (!opened || type == NodeType::unknown || !guid || !scanner.skip("\"")) {
    throw UsageError("expected a node ID such as \"S-0002c90300001100\"");
  }
  const NodeRef node = cables_.add_node(*guid);
  cables_.edit(node).type = type;
  return node;
}

/// `[3]`, then perhaps a chassis's `[ext 9]`, and in parentheses ibdiagnet's label, a port GUID, or both.
PortRef NetDiscoverReader::read_port(NodeRef node, Scanner& scanner) {
  if (!scanner.skip("[")) throw UsageError("expected a port number in brackets");
  const PortRef port = cables_.add_port(node, checked_port_number(scanner.decimal()));
  if (!scanner.skip("]")) throw UsageError("expected ']' after the port number");
  if (scanner.skip("[ext")) {
    if (const auto number = scanner.decimal()) cables_.edit(port).label = fmt::format("ext{}", *number);
    scanner.skip_past("]");
  }
  std::string_view label;
  std::string_view guid = read_parenthesised(scanner).value_or("");
  // A label may be a bare number, but that is short, and a switch's ports have no GUIDs of their own.
  constexpr size_t longest_bare_label = 3;
  if (const auto second = read_parenthesised(scanner)) {
    label = std::exchange(guid, *second);
  } else if (!parse_hex(guid) || (node->is_switch() && guid.size() <= longest_bare_label)) {
    label = std::exchange(guid, {});
  }
  if (parse_hex(guid)) cables_.edit(port).port_guid = parse_hex(guid);
  if (!label.empty() && label != "N/A") cables_.edit(port).label = label;
  return port;
}

Sweep NetDiscoverReader::finish() {
  if (!node_) throw UsageError("the file ends before its first node");
  cables_.look_for_loose_ends();
  if (cables_.sweep().gaps.empty()) cables_.take_uncabled_ports_for_down();
  return std::move(cables_).finish();
}

}  // namespace

bool is_ibnetdiscover_line(std::string_view line) {
  Scanner scanner(line);
  if (scanner.skip_any({"vendid =", "switchguid =", "caguid ="})) return scanner.hex().has_value();
  return skip_node_keyword(scanner) && scanner.decimal() && scanner.skip("\"");
}

std::unique_ptr<TextReader> ibnetdiscover_reader() {
  return std::make_unique<NetDiscoverReader>();
}

}  // namespace rdmakit
