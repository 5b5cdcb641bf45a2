// iblinkinfo: a heading for each node and a line for each of its ports, or with -l only the lines.
#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "base/scanner.hpp"
#include "base/text.hpp"
#include "source/saved/cable_list.hpp"
#include "source/saved/diags_messages.hpp"
#include "source/saved/link_line.hpp"
#include "source/saved/text_reader.hpp"

namespace rdmakit {
namespace {

/// With -p, old releases follow a switch's name with its packet lifetime.
std::string_view without_lifetime(std::string_view name) {
  const size_t at = name.rfind(" (LT:");
  return name.ends_with(')') ? name.substr(0, at) : name;
}

bool starts_like_port_line(std::string_view line) {
  Scanner scanner(line);
  if (scanner.skip("0x")) return scanner.hex() && (scanner.skip("\"") || scanner.decimal());
  return scanner.decimal() &&
         (scanner.decimal() ? scanner.skip("[") || scanner.skip("/") || scanner.rest().empty()
                            : scanner.skip("["));
}

/// `"name" 4 2[  ] ==(...)==> ... "peer" ( )`. Either name may hold anything, even the look of a whole line.
/// But the text between the names is longer than any name, so the true reading has the shortest ones.
LinkLine parse_named_link_line(std::string_view text) {
  constexpr size_t longest_name = 256;
  const auto longer_name = [](const LinkLine& link) {
    return std::max(link.near.name.size(), link.far ? link.far->name.size() : 0);
  };
  std::optional<LinkLine> best;
  std::string cause = "expected the node's name in quotation marks, and then its LID and port";
  for (size_t close = text.find('"', 1); close <= longest_name; close = text.find('"', close + 1)) {
    Scanner scanner(text.substr(close + 1));
    if (scanner.skip("(LT:")) scanner.skip_past(")");
    if (!starts_like_port_line(scanner.rest())) continue;
    try {
      LinkLine link = parse_link_line(scanner.rest());
      link.near.name = trim(text.substr(1, close - 1));
      const bool hides_a_cable = !link.far && scanner.rest().find("==>") != scanner.rest().rfind("==>");
      if (!hides_a_cable && (!best || longer_name(link) < longer_name(*best))) best = std::move(link);
    } catch (const UsageError& error) {
      cause = error.what();
    }
  }
  if (!best) throw UsageError("{}", cause);
  return std::move(*best);
}

class LinkInfoReader : public TextReader {
 public:
  bool read_line(const TextLine& line) override;
  Sweep finish() override;

 private:
  struct Heading {
    NodeType type = NodeType::unknown;
    std::optional<Guid> guid;  ///< An adapter takes that of its first port.
    std::string name;
  };
  struct Cable {
    LinkLine::End far;
    size_t line = 0;
  };
  /// All that a line without -l says of a far end.
  using Address = std::tuple<std::optional<Lid>, PortNumber, std::string_view>;

  bool read_heading(std::string_view line);
  void read_port(const TextLine& line);
  void add_port(NodeRef node, LinkLine link, const TextLine& line);
  void connect_cables();
  PortRef add_unlisted_end(const LinkLine::End& end, std::map<Lid, NodeRef>& by_lid);
  void look_at_last_switch();

  CableList cables_;
  std::optional<Heading> heading_;
  std::map<PortRef, Cable> cable_of_;
  NodeRef last_node_;
};

bool LinkInfoReader::read_line(const TextLine& line) {
  if (!starts_like_port_line(line.text))
    return read_heading(line.text) || line.text.starts_with('#') ||
           read_discovery_message(line.text, cables_);
  read_port(line);
  return true;
}

/// `Switch: 0x0002c90300000400 name:`, in old releases without the first colon, or `CA: name:`.
bool LinkInfoReader::read_heading(std::string_view line) {
  Scanner scanner(line);
  const std::string_view keyword = scanner.word();
  Heading heading{.type = parse_node_type(keyword).value_or(NodeType::unknown)};
  const bool has_colon = line.substr(keyword.size()).starts_with(':') && scanner.skip(":");
  const bool is_switch = heading.type == NodeType::switch_;
  if (heading.type == NodeType::unknown || !(has_colon || (is_switch && scanner.skip("0x")))) return false;
  if (is_switch) heading.guid = scanner.hex();
  const std::string_view name = scanner.rest();
  if ((is_switch && !heading.guid) || !name.ends_with(':'))
    throw UsageError("expected a heading such as 'Switch: 0x0002c90300001100 name:' or 'CA: name:'");
  heading.name = trim(without_lifetime(name.substr(0, name.size() - 1)));
  heading_ = std::move(heading);
  return true;
}

void LinkInfoReader::read_port(const TextLine& line) {
  Scanner scanner(line.text);
  const auto guid = scanner.skip("0x") ? scanner.hex() : std::nullopt;
  if (guid && scanner.rest().starts_with('"')) {
    LinkLine link = parse_named_link_line(scanner.rest());
    link.near.port_guid = guid;
    const NodeRef node = cables_.add_node(*guid);
    cables_.set_name(node, link.near.name, Told::in_own_record);
    // -l does not give the type. But only a switch has several ports with one GUID, or shows a dead port.
    const bool has_other_ports = node.port_count() > (node.port(link.near.number) ? 1U : 0U);
    const bool is_switch = node->is_switch() || has_other_ports || link.near.number > 2 || !link.far;
    cables_.edit(node).type = is_switch ? NodeType::switch_ : NodeType::ca;
    return add_port(node, std::move(link), line);
  }
  if (!heading_) throw UsageError("a port comes before any node's heading");
  LinkLine link = parse_link_line(line.text);
  if (!heading_->guid) heading_->guid = guid;
  if (!heading_->guid || (heading_->type != NodeType::switch_ && !guid))
    throw UsageError("expected the port's GUID, or a switch's heading above this line");
  const NodeRef node = cables_.add_node(*heading_->guid);
  cables_.edit(node).type = heading_->type;
  cables_.set_name(node, heading_->name, Told::in_own_record);
  link.near.port_guid = guid ? guid : heading_->guid;
  add_port(node, std::move(link), line);
}

void LinkInfoReader::add_port(NodeRef node, LinkLine link, const TextLine& line) {
  const PortRef port = cables_.add_port(node, link.near.number);
  Port& facts = cables_.edit(port);
  facts.port_guid = link.near.port_guid;
  facts.label = link.near.label;
  facts.state = link.state;
  facts.physical_state = link.physical_state;
  facts.abilities = link.could_be;
  facts.rate = facts.link_is_up() ? link.rate : std::nullopt;
  cables_.set_lid(port, link.near.lid, Told::in_own_record);
  cable_of_.erase(port);
  if (link.far) cable_of_[port] = {std::move(*link.far), line.number};
  if (line.is_cut && !link.far && facts.link_is_up()) cables_.mark_cut_short("its last line has no far end");
  last_node_ = node;
}

/// LIDs can be missing or wrong, so a cable's two lines are paired by everything that they say.
void LinkInfoReader::connect_cables() {
  const auto own_address = [](PortRef port) { return Address(port->lid, port->number, port.node()->name); };
  const auto far_address = [](const LinkLine::End& end) {
    return Address(unicast_lid(end.lid.value_or(0)), end.number, end.name);
  };
  std::map<std::pair<Address, Address>, std::vector<PortRef>> by_addresses;
  for (const auto& [port, cable] : cable_of_)
    by_addresses[{own_address(port), far_address(cable.far)}].push_back(port);
  std::map<Lid, NodeRef> by_lid;
  for (const PortRef port : cables_.topology().ports()) {
    if (port->lid) by_lid.emplace(*port->lid, port.node());
  }
  for (const auto& [port, cable] : cable_of_) {
    const auto reverse = by_addresses.find({far_address(cable.far), own_address(port)});
    const bool by_reverse = !cable.far.port_guid && reverse != by_addresses.end();
    if (by_reverse && reverse->second.size() > 1) {
      cables_.mark_cut_short(
          fmt::format("without LIDs, line {} does not tell which node it leads to", cable.line));
      continue;
    }
    const PortRef far = by_reverse ? reverse->second[0] : add_unlisted_end(cable.far, by_lid);
    if (!cable_of_.contains(far)) cables_.edit(far).abilities = port->abilities;
    cables_.add_cable_or_gap(port, far, port->rate, cable.line);
  }
}

/// Finds or adds a far end by its GUID or else its LID. A node without a record may have neither.
PortRef LinkInfoReader::add_unlisted_end(const LinkLine::End& end, std::map<Lid, NodeRef>& by_lid) {
  const auto lid = unicast_lid(end.lid.value_or(0));
  const auto known = lid && !end.port_guid ? by_lid.find(*lid) : by_lid.end();
  const NodeRef node =
      known != by_lid.end()
          ? known->second
          : cables_.add_node(end.port_guid.value_or(stand_in_guid(cables_.topology().node_count())));
  if (lid) by_lid.emplace(*lid, node);
  cables_.set_name(node, end.name, Told::as_far_end);
  const PortRef port = cables_.add_port(node, end.number);
  if (node->type == NodeType::unknown && end.number > 2) cables_.edit(node).type = NodeType::switch_;
  if (end.port_guid) cables_.edit(port).port_guid = end.port_guid;
  if (port->label.empty()) cables_.edit(port).label = end.label;
  cables_.set_lid(port, end.lid, Told::as_far_end);
  return port;
}

/// The node that ran iblinkinfo comes last. If that seems to be a switch, the host's own cable may have been
/// cut off with the switch's last lines, and only the number of its ports can tell.
void LinkInfoReader::look_at_last_switch() {
  constexpr std::array<unsigned, 12> usual_sizes{36, 37, 40, 41, 64, 65, 80, 81, 128, 129, 144, 145};
  if (!last_node_->is_switch()) return;
  const PortRef last = last_node_.ports().back();
  PortNumber largest_other = 0;
  for (const PortRef port : cables_.topology().ports()) {
    if (port.node() != last_node_ && port.node()->is_switch())
      largest_other = std::max(largest_other, port->number);
  }
  if (last->number != largest_other && std::count(usual_sizes.begin(), usual_sizes.end(), last->number) == 0)
    cables_.mark_cut_short(fmt::format("it ends at {}", port_in_words(last)));
}

Sweep LinkInfoReader::finish() {
  if (!last_node_) throw UsageError("the file ends before its first port");
  std::vector<Gap> silent;
  for (const PortRef port : cables_.topology().ports()) {
    cables_.add_record(port.node());
    if (port->state <= PortState::down || cable_of_.contains(port)) continue;
    silent.push_back(gap_at(GapKind::silent_neighbor, port));
    silent.back().attribute = "NodeInfo";
    silent.back().reason = "no answer";
  }
  // The messages on stderr tell of the same nodes, but by route only.
  if (!silent.empty())
    std::erase_if(cables_.sweep().gaps, [](const Gap& gap) { return gap.kind == GapKind::silent_neighbor; });
  for (Gap& gap : silent) cables_.add_gap(std::move(gap));
  connect_cables();
  cables_.look_for_loose_ends();
  look_at_last_switch();
  return std::move(cables_).finish();
}

}  // namespace

bool is_iblinkinfo_line(std::string_view line) {
  if (starts_like_port_line(line)) return line.find("==(") != std::string_view::npos;
  // Headings count too, or `CA: ` would pass for a host's prefix.
  Scanner scanner(line);
  return line.ends_with(':') && (scanner.skip("Switch: 0x") || scanner.skip("Switch 0x") ||
                                 (scanner.skip("CA:") && !scanner.rest().empty()));
}

std::unique_ptr<TextReader> iblinkinfo_reader() {
  return std::make_unique<LinkInfoReader>();
}

}  // namespace rdmakit
