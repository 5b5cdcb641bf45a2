// `ibnetdiscover -p`: a line for each port. It gives port GUIDs only, so these stand for the nodes'.
#include <map>

#include "base/scanner.hpp"
#include "base/text.hpp"
#include "source/saved/cable_list.hpp"
#include "source/saved/diags_messages.hpp"
#include "source/saved/text_reader.hpp"
#include "source/saved/text_values.hpp"

namespace rdmakit {
namespace {

constexpr std::string_view between_names = "' - '";

NodeType read_type_code(Scanner& scanner) {
  return scanner.skip("SW")   ? NodeType::switch_
         : scanner.skip("CA") ? NodeType::ca
         : scanner.skip("RT") ? NodeType::router
                              : NodeType::unknown;
}

/// From the first single quotation mark to the last.
std::string_view in_single_quotes(std::string_view text) {
  const size_t open = text.find('\'');
  const size_t close = text.rfind('\'');
  if (open == close) throw UsageError("expected the node's name in single quotation marks");
  return text.substr(open + 1, close - open - 1);
}

class PortsReader : public TextReader {
 public:
  bool read_line(const TextLine& line) override;
  Sweep finish() override;

 private:
  PortRef read_end(Scanner& scanner, Told told);
  void read_names(PortRef near, PortRef far, std::string_view names);
  void settle_unclear_names();

  CableList cables_;
  Selection listed_;
  /// The `near' - 'far` of lines in which a name itself holds that separator.
  std::map<PortRef, std::string> unclear_names_;
};

/// `CA 1 1 0x0002c90300000101 4x HDR - SW 3 1 0x0002c90300000400 ( 'near' - 'far' )`, or without a cable
/// `SW 3 2 0x0002c90300000400 4x SDR 'name'`.
bool PortsReader::read_line(const TextLine& line) {
  Scanner start(line.text);
  if (read_type_code(start) == NodeType::unknown || !start.decimal())
    return line.text.starts_with('#') || read_discovery_message(line.text, cables_);

  Scanner scanner(line.text);
  const PortRef near = read_end(scanner, Told::in_own_record);
  listed_.insert(near);
  cables_.add_record(near.node());
  const auto lanes = scanner.decimal();
  if (!scanner.skip("x") && !scanner.skip("??")) throw UsageError("expected a width such as 4x");
  const auto rate = scanner.skip("???") ? std::nullopt : saved_rate(lanes, parse_link_speed(scanner.word()));
  if (!scanner.skip("-")) {
    if (!scanner.rest().starts_with('\'')) throw UsageError("expected the far end, or the node's name");
    cables_.set_name(near.node(), in_single_quotes(scanner.rest()), Told::in_own_record);
    return true;
  }
  const PortRef far = read_end(scanner, Told::as_far_end);
  cables_.add_cable_or_gap(near, far, rate, line.number);
  // Early releases print no names.
  if (!scanner.rest().empty()) read_names(near, far, in_single_quotes(scanner.rest()));
  return true;
}

PortRef PortsReader::read_end(Scanner& scanner, Told told) {
  const NodeType type = read_type_code(scanner);
  const auto lid = scanner.decimal();
  const auto number = scanner.decimal();
  const auto guid = scanner.skip("0x") ? scanner.hex() : std::nullopt;
  if (type == NodeType::unknown || !lid || !guid)
    throw UsageError("expected a type, LID, port and GUID such as 'SW 3 1 0x0002c90300001100'");
  const NodeRef node = cables_.add_node(*guid);
  cables_.edit(node).type = type;
  const PortRef port = cables_.add_port(node, checked_port_number(number));
  cables_.edit(port).port_guid = guid;
  cables_.set_lid(port, lid, told);
  return port;
}

void PortsReader::read_names(PortRef near, PortRef far, std::string_view names) {
  const size_t parting = names.find(between_names);
  if (parting == std::string_view::npos) throw UsageError("expected two names such as ( 'a' - 'b' )");
  if (parting != names.rfind(between_names)) {
    unclear_names_[near] = names;
    return;
  }
  cables_.set_name(near.node(), names.substr(0, parting), Told::in_own_record);
  cables_.set_name(far.node(), names.substr(parting + between_names.size()), Told::as_far_end);
}

/// The far end's line has the same two names the other way round, which shows where they part.
void PortsReader::settle_unclear_names() {
  constexpr size_t longest_name = 256;
  for (const auto& [port, names] : unclear_names_) {
    const auto reverse = unclear_names_.find(port.peer());
    size_t parting = names.find(between_names);
    for (size_t at = parting; reverse != unclear_names_.end() && at <= longest_name;
         at = names.find(between_names, at + 1)) {
      const std::string swapped =
          fmt::format("{}{}{}", names.substr(at + between_names.size()), between_names, names.substr(0, at));
      if (swapped != reverse->second) continue;
      parting = at;
      break;
    }
    cables_.set_name(port.node(), names.substr(0, parting), Told::as_far_end);
  }
}

Sweep PortsReader::finish() {
  settle_unclear_names();
  const bool lost_queries = !cables_.sweep().gaps.empty();
  cables_.look_for_loose_ends();
  // A switch's ports come highest first, so one whose last lines are cut off lacks port 1.
  for (const NodeRef node : cables_.topology().nodes()) {
    if (node->is_switch() && !listed_.contains(node.port(1)))
      cables_.mark_cut_short(
          fmt::format("it has no line for the ports below {}", port_in_words(node.ports()[0])));
  }
  // The only ports without a cable are those that a line shows so.
  if (!lost_queries) cables_.take_uncabled_ports_for_down();
  return std::move(cables_).finish();
}

}  // namespace

bool is_ibnetdiscover_ports_line(std::string_view line) {
  Scanner scanner(line);
  return read_type_code(scanner) != NodeType::unknown && scanner.decimal() && scanner.decimal() &&
         scanner.skip("0x");
}

std::unique_ptr<TextReader> ibnetdiscover_ports_reader() {
  return std::make_unique<PortsReader>();
}

}  // namespace rdmakit
