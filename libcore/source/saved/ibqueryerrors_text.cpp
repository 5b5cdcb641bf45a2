#include <algorithm>
#include <cmath>
#include <map>

#include "base/scanner.hpp"
#include "base/text.hpp"
#include "source/saved/diags_messages.hpp"
#include "source/saved/saved_fabric.hpp"
#include "source/settings/settings_files.hpp"

namespace rdmakit {
namespace {

/// `ibqueryerrors --details` prints each details attribute under the other one's field names. What it
/// printed before them tells which attribute it had read.
std::optional<PortCounter> unswapped(PortCounter printed, std::optional<PortCounter> parent) {
  constexpr auto first_receive = static_cast<int>(PortCounter::local_physical_errors);
  constexpr auto first_discard = static_cast<int>(PortCounter::inactive_discards);
  const auto index = static_cast<int>(printed);
  if (parent == PortCounter::rcv_errors && index >= first_discard) {
    return static_cast<PortCounter>(index - first_discard + first_receive);
  }
  if (parent == PortCounter::xmit_discards && index >= first_receive && index < first_discard) {
    const int meant = index - first_receive + first_discard;
    return meant < static_cast<int>(port_counter_count) ? std::optional(static_cast<PortCounter>(meant))
                                                        : std::nullopt;
  }
  return printed;
}

/// `[SymbolErrorCounter == 3] [PortXmitData == 1512 (5.906KB)]`
PortSample read_counter_list(Scanner& scanner) {
  PortSample values;
  std::optional<PortCounter> parent;
  while (!scanner.rest().empty()) {
    const std::string_view name = scanner.skip("[") ? scanner.word() : "";
    const auto value = scanner.skip("==") ? scanner.decimal() : std::nullopt;
    const bool annotated = scanner.skip("(") && scanner.skip_past(")");
    if (name.empty() || !value || !scanner.skip("]"))
      throw UsageError("expected a counter such as [PortRcvErrors == 3]");
    const PortCounter printed = counter_named(name);
    if (printed < PortCounter::local_physical_errors) parent = printed;
    const auto counter = unswapped(printed, parent);
    if (!counter) continue;
    // An error counter is annotated when it is 64 bits wide; traffic always is.
    const CounterInfo& info = describe(*counter).info;
    values.set(*counter, *value,
               *value == all_ones(annotated && info.symptom != Symptom::none ? 64 : info.bits));
  }
  return values;
}

std::optional<LinkSpeed> speed_with_lane_rate(double gbps) {
  for (auto code = 0U; code <= static_cast<unsigned>(LinkSpeed::xdr); ++code) {
    if (std::abs(lane_rate(static_cast<LinkSpeed>(code)).signalling - gbps) < 0.01)
      return static_cast<LinkSpeed>(code);
  }
  return std::nullopt;
}

/// `4X 53.125 Gbps Active/  LinkUp`, or just the two states.
void read_link_state(Port& port, Scanner& scanner) {
  if (const auto width = scanner.decimal(); width && scanner.skip("X")) {
    auto speed = speed_with_lane_rate(scanner.real().value_or(0));
    scanner.skip("Gbps");
    if (scanner.skip("(FDR10)")) speed = LinkSpeed::fdr10;
    if (speed && *width >= 1 && *width <= 12) port.rate = LinkRate{static_cast<uint8_t>(*width), *speed};
  }
  if (scanner.skip("undefined")) scanner.skip_past(")");
  port.state = scanner.skip("Initialize") ? PortState::init
                                          : parse_port_state(scanner.word()).value_or(PortState::unknown);
  if (!scanner.skip_past("/")) return;
  port.physical_state = scanner.skip("LinkUp")
                            ? PhysicalState::link_up
                            : parse_physical_state(scanner.word()).value_or(PhysicalState::unknown);
}

class QueryErrorsReader {
 public:
  explicit QueryErrorsReader(const InputFile& file) : lines_(file) { fabric_.sweep().whole = false; }
  Sweep read();

 private:
  struct FarEnd {
    PortRef from;
    Guid port_guid;
    Lid lid;
    PortNumber number;
    std::string name;
  };

  void read_line(std::string_view line);
  void read_heading(Scanner& scanner, bool data_counters);
  void read_port(Scanner& scanner);
  void read_link_info(Scanner& scanner);
  void read_summary(Scanner& scanner);
  void connect_far_ends();
  void add_summary_gaps();

  LineReader lines_;
  SweepBuilder fabric_;
  std::optional<Node> heading_;
  bool rows_have_node_guids_ = false;
  PortRef port_;
  std::map<PortRef, FarEnd> far_ends_;
  bool has_summary_ = false;
  uint64_t failures_in_summary_ = 0;
};

Sweep QueryErrorsReader::read() {
  // With 2>&1, a warning lands wherever stdout's buffer last ended, even inside a word.
  std::string interrupted;
  while (const auto line = lines_.next_untrimmed()) {
    lines_.locate_errors([&] {
      const size_t warning = line->find("ibwarn: [");
      interrupted += line->substr(0, warning);
      if (interrupted.size() > LineReader::longest_line) throw UsageError("the line is too long");
      read_line(warning != std::string_view::npos ? line->substr(warning) : std::exchange(interrupted, {}));
    });
  }
  lines_.locate_errors([&] { connect_far_ends(); });
  add_summary_gaps();
  return std::move(fabric_).finish();
}

void QueryErrorsReader::read_line(std::string_view line) {
  Scanner scanner(line);
  if (scanner.skip("Errors for")) return read_heading(scanner, false);
  if (scanner.skip("Data Counters for")) return read_heading(scanner, true);
  if (scanner.skip("GUID")) return read_port(scanner);
  if (scanner.skip("Link info:")) return read_link_info(scanner);
  if (scanner.skip("##")) return read_summary(scanner);
  if (scanner.rest().empty() || scanner.skip("#")) return;
  if (const auto lost = parse_lost_smp(line)) return fabric_.add_gap(unlocated_gap(*lost));
  if (scanner.skip("ibwarn:")) {
    if (auto gap = parse_failed_query(line)) fabric_.add_gap(std::move(*gap));
  } else if (scanner.skip("Query SA failed") || scanner.skip_past("iberror") || scanner.skip_past(".c:")) {
    fabric_.add_gap({.reason = fmt::format("ibqueryerrors said {}", excerpt(trim(line)))});
  } else {
    throw UsageError("{} is not a line that ibqueryerrors prints", excerpt(trim(line)));
  }
}

void QueryErrorsReader::read_heading(Scanner& scanner, bool data_counters) {
  const bool has_guid = scanner.hex().has_value();
  const auto name = scanner.quoted();
  if (!name) throw UsageError("expected the node's name in quotation marks");
  // Among errors, only a switch's heading has a GUID.
  heading_ = {.type = has_guid && !data_counters ? NodeType::switch_ : NodeType::ca,
              .name = std::string(trim(*name))};
  rows_have_node_guids_ = data_counters;
  port_ = {};
}

void QueryErrorsReader::read_port(Scanner& scanner) {
  if (!heading_) throw UsageError("a port comes before any node's heading");
  const auto guid = scanner.hex();
  if (!guid || !scanner.skip("port")) throw UsageError("expected 'GUID 0x... port N:'");
  const auto number =
      scanner.skip("ALL") ? std::nullopt : std::optional(checked_port_number(scanner.decimal()));
  if (!scanner.skip(":")) throw UsageError("expected ':' after the port number");
  const PortSample values = read_counter_list(scanner);

  port_ = {};
  if (!number) return;  // The sum of the rows that follow.
  NodeRef node = fabric_.add_node(*guid);
  fabric_.edit(node).name = heading_->name;
  // Data headings do not give the type, but they list every port, and no adapter has such a port.
  if (*number == 0 || *number > 2) heading_->type = NodeType::switch_;
  if (!node->is_switch()) fabric_.edit(node).type = heading_->type;
  port_ = fabric_.add_port(node, *number);
  if (!rows_have_node_guids_) fabric_.edit(port_).port_guid = guid;
  for (const PortCounterInfo& counter : port_counters()) {
    if (values[counter.id])
      fabric_.sweep().sample(port_).set(counter.id, *values[counter.id], values.saturated(counter.id));
  }
}

/// `4 2[  ] ==( 4X 53.125 Gbps Active/  LinkUp)==>  0x0002c90300000201 7 1[  ] "peer" ( )`
void QueryErrorsReader::read_link_info(Scanner& scanner) {
  if (!port_) throw UsageError("link info comes before any port");
  const auto lid = static_cast<Lid>(scanner.decimal().value_or(0));
  if (lid != 0) fabric_.edit(port_).lid = lid;
  if (!scanner.skip_past("==(")) throw UsageError("expected '==(' before the link's state");
  read_link_state(fabric_.edit(port_), scanner);
  if (!scanner.skip_past("==>")) throw UsageError("expected ')==>' after the link's state");
  const auto guid = scanner.hex();
  if (!guid) return;
  const auto peer_lid = static_cast<Lid>(scanner.decimal().value_or(0));
  const PortNumber number = checked_port_number(scanner.decimal());
  const auto name = scanner.skip_past("]") ? scanner.quoted() : std::nullopt;
  if (!name) throw UsageError("expected the far end's name in quotation marks");
  far_ends_[port_] = {port_, *guid, peer_lid, number, std::string(trim(*name))};
}

void QueryErrorsReader::read_summary(Scanner& scanner) {
  has_summary_ = true;
  const auto count = scanner.decimal();
  if (count && scanner.skip("PMA query failures")) failures_in_summary_ = *count;
}

/// Far ends are given by port GUID, while rows may carry node GUIDs. LIDs tie the two together.
void QueryErrorsReader::connect_far_ends() {
  std::unordered_map<Lid, NodeRef> by_lid;
  std::vector<const FarEnd*> in_file_order;
  for (PortRef port : fabric_.topology().ports()) {
    if (port->lid) by_lid.emplace(*port->lid, port.node());
    if (const auto found = far_ends_.find(port); found != far_ends_.end())
      in_file_order.push_back(&found->second);
  }
  for (const FarEnd* end : in_file_order) {
    const auto listed = by_lid.find(end->lid);
    const bool use_lid = listed != by_lid.end() && !fabric_.topology().find_node(end->port_guid);
    NodeRef node = use_lid ? listed->second : fabric_.add_node(end->port_guid);
    if (node->name.empty()) fabric_.edit(node).name = end->name;
    PortRef peer = fabric_.add_far_end(node, end->number);
    fabric_.edit(peer).port_guid = end->port_guid;
    if (!peer->rate) fabric_.edit(peer).rate = end->from->rate;
    fabric_.connect(end->from, peer);
  }
}

void QueryErrorsReader::add_summary_gaps() {
  const auto told =
      static_cast<uint64_t>(std::count_if(fabric_.sweep().gaps.begin(), fabric_.sweep().gaps.end(),
                                          [](const Gap& gap) { return gap.kind == GapKind::counter_query; }));
  if (failures_in_summary_ > told) {
    fabric_.sweep().gaps.push_back(
        {.reason = fmt::format("ibqueryerrors counted {}, and the text does not say where",
                               counted(failures_in_summary_ - told, "query failure"))});
  }
  if (!has_summary_)
    fabric_.sweep().gaps.push_back(
        {.reason = "the text lacks ibqueryerrors' summary, so it may be cut short"});
}

}  // namespace

Sweep parse_ibqueryerrors_text(const InputFile& file) {
  return QueryErrorsReader(file).read();
}

}  // namespace rdmakit
