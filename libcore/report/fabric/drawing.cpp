#include "report/fabric/drawing.hpp"

#include <numeric>
#include <set>

#include "analysis/plan/panel_names.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "format/dot_text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/naming.hpp"
#include "model/fabric/port_names.hpp"
#include "model/fabric/tiers.hpp"
#include "report/fabric/switch_groups.hpp"

namespace rdmakit {
namespace {

/// Beyond these, a fault has only its colour. More would not fit a screen.
constexpr size_t most_captions = 15;
constexpr size_t widest_place = 32;
/// A row of more switches than this has no room for their whole names.
constexpr size_t most_with_whole_names = 12;

std::string_view ink_of(Severity severity) {
  return severity == Severity::critical ? "#c1121f" : "#d97706";
}

std::string colours_of(Severity severity) {
  return fmt::format(R"(color="{}", fillcolor="{}", penwidth=2)", ink_of(severity),
                     severity == Severity::critical ? "#fde2e2" : "#fef0cd");
}

/// About how wide a box with this label is, with some room beside it.
double inches_of(const std::vector<std::string>& label, double points) {
  size_t widest = 0;
  for (const std::string& line : label) widest = std::max(widest, display_width(line));
  return static_cast<double>(widest + 1) * 0.62 * points / 72;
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
  Drawing(Sink& sink, const Facts& facts)
      : sink_(sink), facts_(facts), sweep_(facts.sweep), names_(facts.evidence), tiers_(*sweep_.topology) {}

  void mark(const Finding& finding);
  void write();

 private:
  template <class... Args>
  void line(fmt::format_string<Args...> text, Args&&... args) {
    sink_.write(fmt::format(text, std::forward<Args>(args)...) + "\n");
  }
  /// The end may be of the expected cabling.
  NodeRef switch_at(const Place& end) const {
    return end.is_switch() ? sweep_.topology->find_node(end.guid().value_or(0)) : NodeRef();
  }
  std::pair<NodeRef, NodeRef> upper_first(NodeRef a, NodeRef b) const {
    return std::pair(tiers_.of(a), b) > std::pair(tiers_.of(b), a) ? std::pair(a, b) : std::pair(b, a);
  }
  NodeRef mark_place(const Places& ends, Severity severity);
  struct Row {
    std::vector<NodeRef> switches;
    std::vector<std::string> title;
    double points = 0;  ///< The size of its labels.
    std::vector<std::vector<std::string>> labels;
    double inches = 0;
  };
  Row row_of(const std::vector<NodeRef>& switches) const;
  /// The picture will be scaled to a screen, so what must be readable there grows with it.
  double large_points() const { return std::max(14.0, width_); }
  void write_row(const Row& row);
  void write_cables();
  void write_captions();
  void write_caption(size_t index, const std::vector<std::string>& label, double x, double y);

  Sink& sink_;
  const Facts& facts_;
  const Sweep& sweep_;
  PanelNames names_;
  Tiers tiers_;
  std::map<NodeRef, Severity> bad_switches_;
  std::map<std::pair<NodeRef, NodeRef>, Severity> bad_cables_;
  std::vector<Caption> captions_;
  std::map<std::vector<std::string>, size_t> caption_at_;
  double width_ = 10;  ///< In inches.
  std::map<NodeRef, double> x_of_;
};

/// Returns the lowest switch of the place.
NodeRef Drawing::mark_place(const Places& ends, Severity severity) {
  std::vector<NodeRef> switches;
  for (const Place& end : ends) {
    if (const NodeRef node = switch_at(end)) switches.push_back(node);
  }
  if (switches.empty()) {
    const PortRef port = ends.empty() ? PortRef() : facts_.port_at(ends[0]);
    return port && port.peer() ? switch_at(facts_.place(port.peer())) : NodeRef();
  }
  if (switches.size() == 2 && ends[0].port()) {
    const auto pair = upper_first(switches[0], switches[1]);
    bad_cables_[pair] = std::max(bad_cables_[pair], severity);
    for (const NodeRef node : switches) bad_switches_[node] = std::max(bad_switches_[node], severity);
    return pair.second;
  }
  if (!ends[0].port()) bad_switches_[switches[0]] = std::max(bad_switches_[switches[0]], severity);
  return switches[0];
}

void Drawing::mark(const Finding& finding) {
  if (finding.severity == Severity::info) return;
  constexpr size_t most_lines = 2;
  std::vector<std::string> places;
  for (const Place& end : finding.ends) {
    const PortRef port = facts_.port_at(end);
    const NodeRef node = facts_.node_at(end);
    places.push_back(truncate_to_width(printable(port   ? names_.port(port)
                                                 : node ? names_.box(node)
                                                        : end.text()),
                                       widest_place));
  }
  if (places.size() > most_lines) places = {places[0], fmt::format("and {} more", places.size() - 1)};
  if (places.empty() && finding.has_members()) places = {counted(finding.member_count(), "place")};
  const size_t index = finding.ends.empty() ? captions_.size()
                                            : caption_at_.try_emplace(places, captions_.size()).first->second;
  if (index == captions_.size()) captions_.push_back({finding.severity, {}, places});
  Caption& caption = captions_[index];
  caption.rules.emplace_back(finding.rule->name);
  caption.is_a_host = finding.ends.size() == 2 && !finding.ends[1].is_switch();
  caption.switches.insert(mark_place(finding.ends, finding.severity));
  constexpr size_t most_pointers = 8;
  const bool has_its_switch = *caption.switches.rbegin() && !finding.ends[0].port();
  for (const Places* member : has_its_switch ? std::vector<const Places*>() : finding.all_members()) {
    const NodeRef node = mark_place(*member, finding.severity);
    if (caption.switches.size() < most_pointers) caption.switches.insert(node);
  }
}

Drawing::Row Drawing::row_of(const std::vector<NodeRef>& switches) const {
  std::vector<std::string> names;
  for (const NodeRef node : switches) {
    const auto chip = director_chip_of(*node);
    names.push_back(
        printable(names_.box(node)) +
        (chip ? fmt::format(" {}{}.{}", chip->is_leaf_blade ? 'L' : 'S', chip->blade, chip->chip) : ""));
  }
  const bool is_crowded = switches.size() > most_with_whole_names;
  const std::string start = is_crowded ? common_start(names) : "";
  Row row{switches,
          {fmt::format("Tier {}", tiers_.of(switches[0])), counted(switches.size(), "switch")},
          is_crowded ? 9.0 : 14.0};
  if (!start.empty()) row.title.push_back(truncate_to_width(start, 10) + "...");
  for (size_t index = 0; index < switches.size(); ++index) {
    // The end of a name tells it from its neighbours'.
    constexpr size_t widest = 6;
    const std::string& name = names[index];
    auto& label = row.labels.emplace_back(
        1, is_crowded ? name.substr(std::max(start.size(), name.size() - std::min(name.size(), widest)))
                      : truncate_to_width(name, widest_place));
    if (const auto adapters = static_cast<uint64_t>(std::ranges::count_if(
            switches[index].ports(),
            [&](PortRef port) { return leads_to_a_host(port) && sweep_.selected.contains_cable(port); }));
        adapters > 0)
      label.push_back(is_crowded ? fmt::format("({})", adapters) : counted(adapters, "adapter"));
    row.inches = std::max(row.inches, static_cast<double>(switches.size()) * inches_of(label, row.points));
  }
  return row;
}

void Drawing::write_row(const Row& row) {
  const unsigned tier = tiers_.of(row.switches[0]);
  const double y = (tier - 1) * width_ / 8;
  line("  subgraph tier{} {{\n    rank=same", tier);
  line(R"(    title{} [shape=plaintext, style=solid, fontsize={:.0f}, label={}, pos="{:.2f},{:.2f}!"])", tier,
       large_points(), dot_text(row.title), -inches_of(row.title, large_points()) / 2, y);
  for (size_t index = 0; index < row.switches.size(); ++index) {
    const NodeRef node = row.switches[index];
    x_of_[node] = (static_cast<double>(index) + 0.5) * width_ / static_cast<double>(row.switches.size());
    const auto bad = bad_switches_.find(node);
    line(R"(    {} [label={}, tooltip={}, fontsize={}, pos="{:.2f},{:.2f}!"{}])", id_of(node),
         dot_text(row.labels[index]), dot_text({node->name}), row.points, x_of_[node], y,
         bad != bad_switches_.end() ? ", " + colours_of(bad->second) : "");
  }
  line("  }}");
}

void Drawing::write_cables() {
  std::map<std::pair<NodeRef, NodeRef>, size_t> counts;
  for (const NodeRef node : tiers_.switches()) {
    for (const PortRef port : node.ports()) {
      const bool is_selected = sweep_.selected.contains_cable(port);
      if (is_selected && port.peer() && port < port.peer() && port.peer().node()->is_switch())
        ++counts[upper_first(node, port.peer().node())];
    }
  }
  for (const auto& [pair, severity] : bad_cables_) counts.try_emplace(pair, 0);
  for (const auto& [pair, count] : counts) {
    const auto bad = bad_cables_.find(pair);
    std::string style =
        count > 1 ? fmt::format(R"(penwidth={}, tooltip="{} cables")", std::min<size_t>(count, 3), count)
                  : "";
    if (bad != bad_cables_.end())
      style =
          fmt::format(R"(color="{}", penwidth=5{})", ink_of(bad->second), count == 0 ? ", style=dashed" : "");
    const bool is_across = tiers_.of(pair.first) == tiers_.of(pair.second);
    line("  {}:{} -- {}:n [{}]", id_of(pair.first), is_across ? 'n' : 's', id_of(pair.second), style);
  }
}

/// The worst fill the first row. Each is as near to its switch as its neighbours allow.
void Drawing::write_captions() {
  std::vector<std::vector<std::string>> labels;
  double widest = 1;
  for (const Caption& caption : std::span(captions_).first(std::min(captions_.size(), most_captions))) {
    auto& label =
        labels.emplace_back(1, fmt::format("{}: {}", to_upper(to_string(caption.severity)),
                                           some_of(caption.rules, caption.rules.size() > 2 ? 1 : 2)));
    label.insert(label.end(), caption.places.begin(), caption.places.end());
    widest = std::max(widest, inches_of(label, large_points()));
  }
  const size_t in_a_row = std::max<size_t>(1, static_cast<size_t>(width_ / widest));
  const auto anchor_of = [&](size_t index) {
    const NodeRef node = *captions_[index].switches.rbegin();
    return node ? x_of_.at(node) : width_;
  };
  for (size_t first = 0, row = 1; first < labels.size(); first += in_a_row, ++row) {
    std::vector<size_t> order(std::min(in_a_row, labels.size() - first));
    std::iota(order.begin(), order.end(), first);
    std::ranges::stable_sort(order, {}, anchor_of);
    double x = -widest / 2;
    double room_needed = (static_cast<double>(order.size()) + 0.5) * widest;
    for (const size_t index : order) {
      room_needed -= widest;
      x = std::max(x + widest, std::min(anchor_of(index), width_ - room_needed));
      write_caption(index, labels[index], x, -0.4 - static_cast<double>(row) * large_points() / 13);
    }
  }
}

void Drawing::write_caption(size_t index, const std::vector<std::string>& label, double x, double y) {
  const Caption& caption = captions_[index];
  line(R"(  fault{} [label={}, fontsize={:.0f}, margin=0.1, {}, pos="{:.2f},{:.2f}!"])", index,
       dot_text(label), large_points(), colours_of(caption.severity), x, y);
  for (const NodeRef node : caption.switches) {
    if (node)
      line(R"(  {}:s -- fault{}:n [color="{}", {}])", id_of(node), index, ink_of(caption.severity),
           caption.is_a_host ? "penwidth=4" : "penwidth=2, style=dotted");
  }
}

// Left to place thousands of cables by itself, dot takes minutes and pulls the rows apart. So each box is
// pinned.
void Drawing::write() {
  std::map<unsigned, std::vector<NodeRef>> by_tier;
  for (const NodeRef node : tiers_.switches()) {
    const auto points_here = [&](const Caption& caption) { return caption.switches.contains(node); };
    if (is_in_picture(sweep_, node) || bad_switches_.contains(node) ||
        std::ranges::any_of(captions_, points_here))
      by_tier[tiers_.of(node)].push_back(node);
  }
  std::vector<Row> rows;
  for (const auto& [tier, switches] : by_tier)
    width_ = std::max(width_, rows.emplace_back(row_of(switches)).inches);
  std::string footer = "Below a switch's name is the number of its adapters.";
  if (captions_.size() > most_captions)
    footer +=
        fmt::format(" Shown only by colour: {}.", counted(captions_.size() - most_captions, "more fault"));
  if (std::ranges::any_of(sweep_.gaps, [](const Gap& gap) { return !gap.elsewhere; }))
    footer += " A part of the fabric was not read.";
  line("graph fabric {{");
  line(
      "  graph [layout=neato, outputorder=edgesfirst, pad=0.2, fontname=Helvetica, fontsize={:.0f}, "
      "label={}]",
      large_points() * 0.7, dot_text({"", footer}));
  line(
      R"(  node [fontname=Helvetica, shape=box, style=filled, color="#64748b", fillcolor="#f1f5f9", width=0, height=0, margin=0.025])");
  line(R"(  edge [color="{}"])", tiers_.switches().size() > most_with_whole_names ? "#94a3b833" : "#94a3b8");
  for (const Row& row : rows) write_row(row);
  write_cables();
  write_captions();
  line("}}");
}

}  // namespace

void write_drawing(Sink& sink, const Facts& facts, const Findings& findings) {
  Drawing drawing(sink, facts);
  for (const Finding& finding : findings) drawing.mark(finding);
  drawing.write();
}

}  // namespace rdmakit
