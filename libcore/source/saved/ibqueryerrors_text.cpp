// ibqueryerrors in any of its modes, back to the Perl script of OFED 1.2.
#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "base/scanner.hpp"
#include "base/text.hpp"
#include "source/saved/diags_messages.hpp"
#include "source/saved/link_line.hpp"
#include "source/saved/text_reader.hpp"
#include "source/saved/text_values.hpp"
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

bool starts_like_counter_row(std::string_view line) {
  Scanner scanner(line);
  return scanner.skip("GUID") && (scanner.skip("0x") || scanner.skip_past("port") || scanner.rest().empty());
}

class QueryErrorsReader : public TextReader {
 public:
  bool read_line(const TextLine& line) override;
  Sweep finish() override;

 private:
  bool read_message(std::string_view line);
  void read_heading(Scanner& scanner, bool data_counters);
  void read_port(Scanner& scanner);
  void read_link_info(std::string_view text);
  void read_summary(Scanner& scanner);
  void read_left_out(Scanner& scanner);
  void connect_far_ends();
  void add_summary_gaps();

  SweepBuilder builder_;
  std::optional<Node> heading_;
  bool rows_have_node_guids_ = false;
  PortRef port_;
  std::map<PortRef, LinkLine::End> far_ends_;
  bool has_summary_ = false;
  uint64_t failures_in_summary_ = 0;
  uint64_t checked_in_summary_ = 0;
  std::optional<uint64_t> with_errors_in_summary_;
  uint64_t bad_in_summary_ = 0;  ///< The most nodes or ports that it finds fault with.
  uint64_t rows_ = 0;
  std::set<std::pair<std::string, PortCounter>> only_in_sums_;  ///< By node.
};

bool QueryErrorsReader::read_line(const TextLine& line) {
  Scanner scanner(line.text);
  if (scanner.skip("Errors for")) {
    read_heading(scanner, false);
  } else if (scanner.skip("Data Counters for")) {
    read_heading(scanner, true);
  } else if (starts_like_counter_row(line.text)) {
    read_port(scanner);
  } else if (scanner.skip("Link info:")) {
    read_link_info(scanner.rest());
  } else if (scanner.skip("##")) {
    read_summary(scanner);
  } else if (scanner.skip("[") && !scanner.word().empty() && scanner.skip("==")) {
    throw UsageError("these counters have no port; join the line to the one that it was wrapped from");
  } else {
    return read_message(line.text);
  }
  return true;
}

bool QueryErrorsReader::read_message(std::string_view line) {
  Scanner scanner(line);
  if (scanner.skip("#") || scanner.skip("Suppressing:")) return true;
  if (auto gap = scanner.skip("ibwarn:") ? parse_failed_query(line) : std::nullopt) {
    builder_.add_gap(std::move(*gap));
    return true;
  }
  if (read_discovery_message(line, builder_)) return true;
  if (!scanner.skip("Query SA failed") && !scanner.skip_past("iberror") && !scanner.skip_past(".c:"))
    return false;
  builder_.add_gap({.reason = fmt::format("ibqueryerrors said {}", excerpt(line))});
  return true;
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
  const auto guid = scanner.skip("GUID") ? scanner.hex() : std::nullopt;
  if (!guid || !scanner.skip("port")) throw UsageError("expected 'GUID 0x... port N:'");
  // Old releases write ALL as the number that selects it.
  const bool is_sum = scanner.skip("ALL") || scanner.skip("255");
  const PortNumber number = is_sum ? 0 : checked_port_number(scanner.decimal());
  if (!scanner.skip(":")) throw UsageError("expected ':' after the port number");
  const PortSample values = read_counter_list(scanner);

  port_ = {};
  ++rows_;
  for (const PortSample::Entry& entry : values.entries()) {
    if (!entry.known || entry.value == 0 || !tells_of_the_cable(describe(entry.key).info.symptom)) continue;
    if (is_sum) {
      only_in_sums_.emplace(heading_->name, entry.key);
    } else {
      only_in_sums_.erase({heading_->name, entry.key});
    }
  }
  if (is_sum) return;  // The sum of the rows that follow.
  const NodeRef node = builder_.add_node(*guid);
  builder_.edit(node).name = heading_->name;
  // Data headings do not give the type, but they list every port, and no adapter has such a port.
  if (number == 0 || number > 2) heading_->type = NodeType::switch_;
  if (!node->is_switch()) builder_.edit(node).type = heading_->type;
  port_ = builder_.add_port(node, number);
  if (!rows_have_node_guids_) builder_.edit(port_).port_guid = guid;
  PortSample& sample = builder_.sweep().sample(port_);
  for (const PortSample::Entry& entry : values.entries()) {
    if (entry.known) sample.set(entry.key, entry.value, entry.saturated);
    if (entry.invalid) sample.mark_invalid(entry.key);
  }
}

void QueryErrorsReader::read_link_info(std::string_view text) {
  if (!port_) throw UsageError("link info comes before any port");
  LinkLine link = parse_link_line(text);
  Port& port = builder_.edit(port_);
  if (const auto lid = unicast_lid(link.near.lid.value_or(0))) port.lid = lid;
  port.label = link.near.label;
  port.rate = link.rate;
  port.state = link.state;
  port.physical_state = link.physical_state;
  if (link.far) far_ends_[port_] = std::move(*link.far);
}

void QueryErrorsReader::read_summary(Scanner& scanner) {
  // A banner of hashes is no summary.
  if (scanner.skip("Thresholds:")) return read_left_out(scanner);
  if (scanner.skip("Suppressed")) {
    has_summary_ = true;
    return read_left_out(scanner);
  }
  if (scanner.skip("Summary:")) has_summary_ = true;
  while (const auto count = scanner.decimal()) {
    has_summary_ = true;
    if (scanner.skip("PMA query failures")) {
      failures_in_summary_ = *count;
    } else if (scanner.skip("ports checked")) {
      checked_in_summary_ = *count;
    } else if (!scanner.skip("nodes checked")) {
      if (scanner.skip("ports have errors")) with_errors_in_summary_ = count;
      bad_in_summary_ = std::max(bad_in_summary_, *count);
    }
    if (!scanner.skip_past(",")) return;
  }
}

/// Names that were suppressed, or `[NAME = THRESHOLD]`. A low threshold hides nothing that matters.
void QueryErrorsReader::read_left_out(Scanner& scanner) {
  constexpr uint64_t highest_harmless = 100;
  std::vector<std::string> names;
  for (;;) {
    while (scanner.skip_any({":", ",", "[", "]"})) {
    }
    const std::string_view name = scanner.word();
    if (name.empty()) break;
    const auto threshold = scanner.skip("=") ? scanner.decimal() : std::nullopt;
    const auto counter = find_port_counter(name);
    if (counter && tells_of_the_cable(describe(*counter).info.symptom) &&
        (!threshold || *threshold > highest_harmless))
      names.emplace_back(name);
  }
  if (!names.empty())
    builder_.add_gap({.reason = fmt::format("ibqueryerrors was told to pass over {}", join(names, ", "))});
}

/// Far ends are given by port GUID, while rows may carry node GUIDs. LIDs tie the two together.
void QueryErrorsReader::connect_far_ends() {
  const Topology& topology = builder_.topology();
  std::unordered_map<uint64_t, NodeRef> by_lid;
  for (const PortRef port : topology.ports()) {
    if (port->lid) by_lid.emplace(*port->lid, port.node());
  }
  for (const auto& [from, end] : far_ends_) {
    if (!end.port_guid) continue;
    const auto listed = by_lid.find(end.lid.value_or(0));
    const bool use_lid = listed != by_lid.end() && !topology.find_node(*end.port_guid);
    const NodeRef node = use_lid ? listed->second : builder_.add_node(*end.port_guid);
    if (node->name.empty()) builder_.edit(node).name = end.name;
    const PortRef peer = builder_.add_far_end(node, end.number);
    builder_.edit(peer).port_guid = end.port_guid;
    if (!peer->rate) builder_.edit(peer).rate = from->rate;
    if (peer->label.empty()) builder_.edit(peer).label = end.label;
    builder_.connect(from, peer);
  }
}

void QueryErrorsReader::add_summary_gaps() {
  const auto& gaps = builder_.sweep().gaps;
  const auto told = static_cast<uint64_t>(std::count_if(
      gaps.begin(), gaps.end(), [](const Gap& gap) { return gap.kind == GapKind::counter_query; }));
  if (failures_in_summary_ > told) {
    builder_.add_gap({.reason = fmt::format("ibqueryerrors counted {}, and the text does not say where",
                                            counted(failures_in_summary_ - told, "query failure"))});
  }
  if (!only_in_sums_.empty()) {
    const auto& [node, counter] = *only_in_sums_.begin();
    builder_.add_gap({.reason = fmt::format("{} counts {} for all ports, and the text does not say for which",
                                            excerpt(node), describe(counter).info.name)});
  } else if (bad_in_summary_ > rows_) {
    builder_.add_gap(
        {.reason = fmt::format(
             "the summary counts {} with errors, and the text lists {}",
             counted(bad_in_summary_, with_errors_in_summary_ == bad_in_summary_ ? "port" : "node"),
             with_commas(rows_))});
  } else if (with_errors_in_summary_ && with_errors_in_summary_ < checked_in_summary_ &&
             !rows_have_node_guids_) {
    builder_.sweep().unlisted_clean_ports = checked_in_summary_ - *with_errors_in_summary_;
  }
  if (!has_summary_)
    builder_.add_gap({.reason = "the text lacks ibqueryerrors' summary, so it may be cut short"});
}

Sweep QueryErrorsReader::finish() {
  builder_.sweep().whole = false;
  connect_far_ends();
  add_summary_gaps();
  return std::move(builder_).finish();
}

}  // namespace

bool is_ibqueryerrors_line(std::string_view line) {
  Scanner scanner(line);
  if (scanner.skip("Errors for") || scanner.skip("Data Counters for"))
    return scanner.skip("\"") || (scanner.hex() && scanner.skip("\""));
  return scanner.skip("GUID") ? scanner.hex() && scanner.skip("port") : scanner.skip("## Summary");
}

std::unique_ptr<TextReader> ibqueryerrors_reader() {
  return std::make_unique<QueryErrorsReader>();
}

}  // namespace rdmakit
