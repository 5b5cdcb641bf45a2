#include "report/fabric/map_data.hpp"

#include <algorithm>
#include <map>

#include "analysis/plan/panel_names.hpp"
#include "base/text.hpp"
#include "base/time_zone.hpp"
#include "base/unicode.hpp"
#include "format/fields.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/physical.hpp"
#include "model/fabric/port_names.hpp"
#include "report/fabric/switch_groups.hpp"
#include "rules/fabric/past.hpp"

namespace rdmakit {
namespace {

constexpr size_t plot_bins = 120;

double unix_seconds(WallTime time) {
  return static_cast<double>(to_unix_ms(time)) / 1000;
}

/// Nothing while any part of it is open.
std::optional<WallTime> end_of(const Fault& fault) {
  std::optional<WallTime> last = fault.closed;
  for (const FaultPart& part : fault.parts) {
    if (part.status == FaultStatus::open) return std::nullopt;
    if (&part == &fault.lead() ? part.ended.has_value() : part.ended > last) last = part.ended;
  }
  return last;
}

class MapData {
 public:
  MapData(JsonWriter& json, const Facts& facts)
      : json_(json), facts_(facts), sweep_(facts.sweep), names_(facts.evidence) {
    nodes_ = sweep_.topology->nodes();
    std::erase_if(nodes_, [&](NodeRef node) { return !is_in_picture(sweep_, node); });
    sort_as_listed(nodes_);
    for (const NodeRef node : nodes_) numbers_.emplace(node->guid, numbers_.size());
  }

  void write_finding(const Paragraph& paragraph, const Value& anchor) {
    const Finding& finding = *paragraph[0]->finding;
    json_.member("anchor", anchor);
    write_mark(finding.severity, finding.rule->name, finding.ends, paragraph[0]->evidence,
               finding.all_members());
  }

  void write_past(const FaultTimes& past) {
    json_.members({{"from", unix_seconds(past.span.from)},
                   {"until", unix_seconds(past.span.until)},
                   {"offset", local_offset(past.span.until).count()},
                   {"sweeps", past.sweeps}});
    json_.key("faults").objects(past.faults, [&](const Fault& fault) {
      const FaultPart& lead = fault.lead();
      const auto end = end_of(fault);
      json_.members({{"id", fault.id},
                     {"from", unix_seconds(fault.opened)},
                     {"until", end ? Value(unix_seconds(*end)) : Value()}});
      write_mark(lead.acknowledged ? Severity::info : lead.severity, lead.rule, lead.ends, lead.evidence,
                 pointers_to(lead.members));
      write_errors(events_on(facts_.evidence, lead.ends), past.span);
    });
  }

  /// Call it last, since marks may add nodes.
  void write_fabric() {
    const Tiers tiers(*sweep_.topology);
    json_.key("groups").objects(group_switches(*sweep_.topology, tiers), [&](const SwitchGroup& group) {
      json_.members({{"tier", group.tier}, {"title", printable(group.title)}});
      json_.key("switches").array([&] {
        for (const NodeRef node : group.switches) {
          if (numbers_.contains(node->guid)) json_.value(numbers_.at(node->guid));
        }
      });
    });
    json_.key("nodes").array([&] {
      for (const NodeRef node : nodes_) json_.array([&] { write_node(node); });
      for (const Place& place : marked_only_) json_.array([&] { write_place(place); });
    });
  }

 private:
  /// A node that has gone, or that lies outside the selection, is on the map only for its fault.
  size_t number_of(const Place& place) {
    const auto [entry, is_new] = numbers_.try_emplace(place.guid().value_or(0), numbers_.size());
    if (is_new) marked_only_.push_back(place.whole());
    return entry->second;
  }

  void write_mark(Severity severity, std::string_view rule, const Places& ends, const std::string& evidence,
                  std::vector<const Places*> places) {
    json_.members({{"severity", to_string(severity)},
                   {"rule", rule},
                   {"where", printable(heading_of(ends))},
                   {"evidence", printable(evidence)}});
    places.insert(places.begin(), &ends);
    json_.key("places").array([&] {
      for (const Places* place : places) {
        json_.array([&] {
          for (const Place& end : *place) {
            if (end.guid()) json_.values(std::array<Value, 2>{number_of(end), end.port()});
          }
        });
      }
    });
  }

  void write_errors(const PastEvents& events, TimeSpan span) {
    std::map<size_t, double> bins;
    const Seconds length = std::max<Seconds>(span.until - span.from, Seconds(1));
    for (const Past::Entry& event : events) {
      const auto& [flaps, bit_errors, other_errors] = event.amounts;
      const double count =
          static_cast<double>(flaps) + static_cast<double>(bit_errors) + static_cast<double>(other_errors);
      if (count > 0 && event.time >= span.from && event.time <= span.until)
        bins[std::min(plot_bins - 1, static_cast<size_t>((event.time - span.from) / length * plot_bins))] +=
            count;
    }
    json_.key("errors").array([&] {
      for (const auto& [bin, count] : bins)
        json_.values(std::array{static_cast<double>(bin) / plot_bins, count});
    });
  }

  void write_texts(std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts) json_.value(printable(text));
  }

  void write_place(const Place& place) {
    const Guid guid = place.guid().value_or(0);
    write_texts({place.is_switch() ? "switch" : "adapter", short_title_of(place),
                 is_stand_in(guid) ? "" : guid_text(guid),
                 sweep_.topology->find_node(guid) ? "outside the selection" : "not found on the fabric", ""});
    json_.array([] {});
  }

  void write_node(NodeRef node) {
    const NodeReadings& readings = readings_of(sweep_, node);
    std::vector<std::string> facts{std::string(model_of(*node).value_or("")), readings.part_number,
                                   readings.firmware ? "firmware " + readings.firmware->text() : ""};
    std::erase(facts, "");
    write_texts({node->is_switch()    ? "switch"
                 : is_built_in(*node) ? "built-in"
                                      : "adapter",
                 director_chip_of(*node) ? short_title_of(facts_.place(node)) : names_.box(node),
                 is_stand_in(node->guid) ? "" : guid_text(node->guid), join(facts, ", "), readings.serial});
    json_.array([&] {
      for (const PortRef port : node.ports()) {
        if (port->number != 0 && sweep_.selected.contains_cable(port)) json_.array([&] { write_port(port); });
      }
    });
  }

  void write_port(PortRef port) {
    const PortRef peer = port.peer();
    const auto rate = link_of(port).rate();
    const auto& module = readings_of(sweep_, port).module;
    json_.value(port->number);
    json_.value(peer ? Value(numbers_.at(peer.node()->guid)) : Value());
    json_.value(peer ? Value(peer->number) : Value());
    write_texts({!port->may_carry_traffic() ? to_string(port->state)
                 : rate                     ? rate->text()
                                            : "",
                 panel_label(port), module ? module->serial : ""});
  }

  JsonWriter& json_;
  const Facts& facts_;
  const Sweep& sweep_;
  PanelNames names_;
  std::vector<NodeRef> nodes_;
  Places marked_only_;
  std::map<Guid, size_t> numbers_;
};

}  // namespace

std::string panel_label(PortRef port) {
  return director_chip_of(*port.node()) && !is_inner_link(port) ? panel_name(port) : port->label;
}

void write_map_data(JsonWriter& json, const Facts& facts, const std::vector<Paragraph>& findings,
                    size_t anchored, const std::optional<FaultTimes>& past) {
  MapData map(json, facts);
  size_t index = 0;
  json.key("findings").objects(findings, [&](const Paragraph& paragraph) {
    map.write_finding(paragraph, index < anchored ? Value(fmt::format("finding-{}", index++)) : Value());
  });
  if (past) json.key("past").object([&] { map.write_past(*past); });
  map.write_fabric();
}

}  // namespace rdmakit
