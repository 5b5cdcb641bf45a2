#include "report/fabric/drawing.hpp"

#include <set>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "format/dot_text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/port_names.hpp"
#include "model/fabric/tiers.hpp"
#include "report/fabric/naming.hpp"

namespace rdmakit {
namespace {

/// Beyond these, a fault has only its colour. More would not fit a screen.
constexpr size_t most_captions = 15;
constexpr size_t captions_in_a_row = 5;
/// A row of more switches than this has no room for their whole names.
constexpr size_t most_with_whole_names = 12;

std::string_view ink_of(Severity severity) {
  return severity == Severity::critical ? "#c1121f" : "#d97706";
}
std::string_view paper_of(Severity severity) {
  return severity == Severity::critical ? "#fde2e2" : "#fef0cd";
}

std::string id_of(NodeRef node) {
  return fmt::format("s{:x}", node->guid);
}

/// What the names of a row start with, up to where a number or a word begins.
std::string common_start(const std::vector<std::string>& names) {
  std::string_view start = names[0];
  for (const std::string& name : names)
    start = start.substr(
        0, std::min<size_t>(static_cast<size_t>(std::ranges::mismatch(start, name).in1 - start.begin()),
                            name.size() - 1));
  while (!start.empty() &&
         (std::isdigit(static_cast<unsigned char>(start.back())) != 0 || (start.back() & 0x80) != 0))
    start.remove_suffix(1);
  return std::string(start);
}

/// The findings about one place.
struct Caption {
  Severity severity = Severity::info;
  std::vector<std::string> rules;
  std::vector<std::string> places;
  std::set<NodeRef> switches;  ///< That it points to.
  bool is_a_host = false;
};

class Drawing {
 public:
  Drawing(Sink& sink, const FabricCheck& check)
      : sink_(sink), sweep_(check.sweep), names_(check), tiers_(*sweep_.topology) {}

  void mark(const FabricFinding& finding);
  void write();

 private:
  template <class... Args>
  void line(fmt::format_string<Args...> text, Args&&... args) {
    sink_.write(fmt::format(text, std::forward<Args>(args)...) + "\n");
  }
  /// The end may be of the expected cabling.
  NodeRef switch_at(const FabricEnd& end) const {
    return end.node && end.node->is_switch() ? sweep_.topology->find_node(end.node->guid) : NodeRef();
  }
  std::pair<NodeRef, NodeRef> upper_first(NodeRef a, NodeRef b) const {
    return std::pair(tiers_.of(a), b) > std::pair(tiers_.of(b), a) ? std::pair(a, b) : std::pair(b, a);
  }
  NodeRef mark_place(const FabricEnds& ends, Severity severity);
  void write_tier(unsigned tier, const std::vector<NodeRef>& switches, size_t longest_row);
  void write_cables();
  void write_captions();

  Sink& sink_;
  const Sweep& sweep_;
  PanelNames names_;
  Tiers tiers_;
  std::map<NodeRef, Severity> bad_switches_;
  std::map<std::pair<NodeRef, NodeRef>, Severity> bad_cables_;
  std::vector<Caption> captions_;
  std::map<std::vector<std::string>, size_t> caption_at_;
};

/// Returns the lowest switch of the place.
NodeRef Drawing::mark_place(const FabricEnds& ends, Severity severity) {
  std::vector<NodeRef> switches;
  for (const FabricEnd& end : ends) {
    if (const NodeRef node = switch_at(end)) switches.push_back(node);
  }
  if (switches.empty() && !ends.empty() && ends[0].port && ends[0].port.peer())
    return switch_at(ends[0].port.peer());
  if (switches.empty()) return {};
  if (switches.size() == 2 && ends[0].port) {
    const auto pair = upper_first(switches[0], switches[1]);
    bad_cables_[pair] = std::max(bad_cables_[pair], severity);
    for (const NodeRef node : switches) bad_switches_[node] = std::max(bad_switches_[node], severity);
    return pair.second;
  }
  bad_switches_[switches[0]] = std::max(bad_switches_[switches[0]], severity);
  return switches[0];
}

void Drawing::mark(const FabricFinding& finding) {
  if (finding.severity == Severity::info) return;
  constexpr size_t most_lines = 2;
  constexpr size_t widest = 32;
  std::vector<std::string> places;
  for (const FabricEnd& end : finding.ends)
    places.push_back(truncate_to_width(printable(end.port   ? names_.port(end.port)
                                                 : end.node ? names_.box(end.node)
                                                            : end_text(end)),
                                       widest));
  if (places.size() > most_lines) places = {places[0], fmt::format("and {} more", places.size() - 1)};
  if (places.empty() && !finding.members.empty()) places = {counted(finding.members.size(), "place")};
  const size_t index = finding.ends.empty() ? captions_.size()
                                            : caption_at_.try_emplace(places, captions_.size()).first->second;
  if (index == captions_.size()) captions_.push_back({finding.severity, {}, places});
  Caption& caption = captions_[index];
  caption.rules.emplace_back(finding.rule->name);
  caption.is_a_host = finding.ends.size() == 2 && finding.ends[1].node && !finding.ends[1].node->is_switch();
  caption.switches.insert(mark_place(finding.ends, finding.severity));
  constexpr size_t most_pointers = 8;
  const bool has_its_switch = *caption.switches.rbegin() && !finding.ends[0].port;
  for (const FabricEnds& member : has_its_switch ? std::vector<FabricEnds>() : finding.members) {
    const NodeRef node = mark_place(member, finding.severity);
    if (caption.switches.size() < most_pointers) caption.switches.insert(node);
  }
}

void Drawing::write_tier(unsigned tier, const std::vector<NodeRef>& switches, size_t longest_row) {
  std::vector<std::string> names;
  for (const NodeRef node : switches) {
    const auto chip = director_chip_of(*node);
    names.push_back(
        names_.box(node) +
        (chip ? fmt::format(" {}{}.{}", chip->is_leaf_blade ? 'L' : 'S', chip->blade, chip->chip) : ""));
  }
  const bool is_crowded = switches.size() > most_with_whole_names;
  const std::string start = is_crowded ? common_start(names) : "";
  line("  subgraph {{\n    rank=same");
  std::vector<std::string> title{fmt::format("Tier {}", tier), counted(switches.size(), "switch")};
  if (!start.empty()) title.push_back(start + "...");
  line("    tier{} [shape=plaintext, style=solid, fontsize=18, label={}]", tier, dot_text(title));
  std::string order = fmt::format("tier{}", tier);
  for (size_t index = 0; index < switches.size(); ++index) {
    const NodeRef node = switches[index];
    const auto hosts = static_cast<uint64_t>(std::ranges::count_if(node.ports(), leads_to_a_host));
    // The end of a name tells it from its neighbours'.
    constexpr size_t widest = 6;
    const std::string& name = names[index];
    std::vector<std::string> label{
        is_crowded ? name.substr(std::max(start.size(), name.size() - std::min(name.size(), widest))) : name};
    if (hosts > 0) label.push_back(is_crowded ? fmt::format("({})", hosts) : counted(hosts, "adapter"));
    const auto bad = bad_switches_.find(node);
    line("    {} [label={}, tooltip={}{}{}]", id_of(node), dot_text(label), dot_text({node->name}),
         is_crowded ? "" : ", fontsize=14, margin=0.08",
         bad != bad_switches_.end() ? fmt::format(R"(, color="{}", fillcolor="{}", penwidth=2)",
                                                  ink_of(bad->second), paper_of(bad->second))
                                    : "");
    order += " -- " + id_of(node);
  }
  // A short row is spread over the width of the longest, in steps of nodesep.
  const double width_of_box = longest_row > most_with_whole_names ? 10 : 30;
  const double share = width_of_box * static_cast<double>(longest_row) / static_cast<double>(switches.size());
  line("    {} [style=invis, minlen={:.0f}]\n  }}", order, std::max(1.0, share - (is_crowded ? 9 : 27)));
  if (tier > 1) line("  tier{} -- tier{} [style=invis, minlen=3]", tier, tier - 1);
}

void Drawing::write_cables() {
  std::map<std::pair<NodeRef, NodeRef>, size_t> counts;
  for (const NodeRef node : tiers_.switches()) {
    for (const PortRef port : node.ports()) {
      if (port.peer() && port < port.peer() && port.peer().node()->is_switch())
        ++counts[upper_first(node, port.peer().node())];
    }
  }
  for (const auto& [pair, severity] : bad_cables_) counts.try_emplace(pair, 0);
  for (const auto& [pair, count] : counts) {
    const auto bad = bad_cables_.find(pair);
    std::string style =
        count > 1 ? fmt::format(R"(, penwidth={}, tooltip="{} cables")", std::min<size_t>(count, 3), count)
                  : "";
    if (bad != bad_cables_.end())
      style = fmt::format(R"(, color="{}", penwidth=5{})", ink_of(bad->second),
                          count == 0 ? ", style=dashed" : "");
    // The rows are held by their titles. Left to pull, thousands of cables would take dot minutes.
    const bool is_across = tiers_.of(pair.first) == tiers_.of(pair.second);
    line("  {}:{} -- {}:n [constraint=false{}]", id_of(pair.first), is_across ? 'n' : 's', id_of(pair.second),
         style);
  }
}

void Drawing::write_captions() {
  for (size_t index = 0; index < std::min(captions_.size(), most_captions); ++index) {
    const Caption& caption = captions_[index];
    std::vector<std::string> label{
        fmt::format("{}: {}", to_upper(to_string(caption.severity)), some_of(caption.rules, 2))};
    label.insert(label.end(), caption.places.begin(), caption.places.end());
    line(R"(  fault{} [label={}, fontsize=22, margin=0.12, penwidth=2, color="{}", fillcolor="{}"])", index,
         dot_text(label), ink_of(caption.severity), paper_of(caption.severity));
    const size_t row = 1 + index / captions_in_a_row;
    if (!tiers_.switches().empty()) line("  tier1 -- fault{} [style=invis, weight=0, minlen={}]", index, row);
    for (const NodeRef node : caption.switches) {
      if (!node) continue;
      line(R"(  {} -- fault{} [color="{}", {}])", id_of(node), index, ink_of(caption.severity),
           caption.is_a_host ? "penwidth=5" : "penwidth=2, style=dashed");
    }
  }
}

void Drawing::write() {
  std::string footer = "Below a switch's name is the number of its adapters.";
  if (captions_.size() > most_captions)
    footer +=
        fmt::format(" {} have only their colour.", counted(captions_.size() - most_captions, "more fault"));
  if (std::ranges::any_of(sweep_.gaps, [](const Gap& gap) { return !gap.elsewhere; }))
    footer += " A part of the fabric was not read.";
  line("graph fabric {{");
  line(
      R"(  graph [fontname=Helvetica, fontsize=14, label={}, splines=line, nodesep=0.04, ranksep=0.5, outputorder=edgesfirst])",
      dot_text({footer}));
  line(
      R"(  node [fontname=Helvetica, fontsize=9, shape=box, style=filled, color="#64748b", fillcolor="#f1f5f9", width=0, height=0, margin=0.025])");
  line(R"(  edge [color="#94a3b826"])");
  std::map<unsigned, std::vector<NodeRef>, std::greater<>> rows;
  for (const NodeRef node : tiers_.switches()) rows[tiers_.of(node)].push_back(node);
  size_t longest_row = 0;
  for (const auto& [tier, switches] : rows) longest_row = std::max(longest_row, switches.size());
  for (const auto& [tier, switches] : rows) write_tier(tier, switches, longest_row);
  write_cables();
  write_captions();
  line("}}");
}

}  // namespace

void write_drawing(Sink& sink, const FabricCheck& check, const FabricFindings& findings) {
  Drawing drawing(sink, check);
  for (const FabricFinding& finding : findings) drawing.mark(finding);
  drawing.write();
}

}  // namespace rdmakit
