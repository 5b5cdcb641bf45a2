#include "model/fabric/sweep.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.hpp"
#include "model/fabric/event.hpp"

namespace rdmakit {
namespace {

auto identity_of(const Gap& gap) {
  return std::tie(gap.guid, gap.kind, gap.attribute, gap.port, gap.reason, gap.route, gap.lid);
}

void merge_whole_node_gaps(Sweep& sweep) {
  const auto key_of = [](const Gap& gap) {
    return std::tuple(gap.guid, gap.kind, gap.attribute, gap.reason);
  };
  const auto can_merge = [](const Gap& gap) {
    return gap.guid && gap.port && (gap.kind == GapKind::node_query || gap.kind == GapKind::counter_query);
  };
  std::map<decltype(key_of(Gap())), size_t> ports_covered;
  for (const Gap& gap : sweep.gaps) {
    if (can_merge(gap)) ++ports_covered[key_of(gap)];
  }
  for (Gap& gap : sweep.gaps) {
    const NodeRef node = can_merge(gap) ? sweep.node_of(gap) : NodeRef();
    if (node && node->is_switch() && ports_covered[key_of(gap)] == node.port_count()) gap.port.reset();
  }
}

}  // namespace

std::optional<WallTime> Sweep::counter_time() const {
  const auto is_empty = [](const PortSample& each) { return each.empty(); };
  return host && std::all_of(samples.begin(), samples.end(), is_empty) ? std::nullopt : time;
}

void Sweep::redate(const Redating& redating) {
  if (time) time = redating(*time);
  for (PortSample& sample : samples) {
    if (sample.time) sample.time = redating(*sample.time);
  }
}

bool Sweep::has_gap(GapKind kind) const {
  return std::any_of(gaps.begin(), gaps.end(), [kind](const Gap& gap) { return gap.kind == kind; });
}

bool Sweep::is_partitioned() const {
  return std::ranges::any_of(partitions, [](const auto& table) { return !table.second.is_plain(); });
}

void Sweep::set_time(std::optional<WallTime> when) {
  time = when;
  for (PortSample& each : samples) each.time = when;
}

NodeRef Sweep::node_of(const Place& place) const {
  return place.guid() ? topology->find_node(*place.guid()) : NodeRef();
}

PortRef Sweep::port_of(const Place& place) const {
  const NodeRef node = node_of(place);
  return node && place.port() ? node.port(port_number_of(place)) : PortRef();
}

Sweep head_of(const Sweep& sweep) {
  return {.unlisted_clean_ports = sweep.unlisted_clean_ports,
          .losses = sweep.losses,
          .managers = sweep.managers,
          .reach = sweep.reach,
          .host = sweep.host,
          .time = sweep.time,
          .whole = sweep.whole,
          .totals = sweep.totals,
          .cabling_is_cached = sweep.cabling_is_cached};
}

Gap gap_at(GapKind kind, PortRef port) {
  return {.kind = kind, .guid = port.node()->guid, .port = port->number, .lid = port->lid};
}

Gap gap_at(GapKind kind, NodeRef node) {
  return {
      .kind = kind, .guid = node->guid, .lid = node.port_count() > 0 ? node.ports()[0]->lid : std::nullopt};
}

void tidy_gaps(Sweep& sweep) {
  merge_whole_node_gaps(sweep);
  auto& gaps = sweep.gaps;
  for (Gap& gap : gaps) {
    if (const NodeRef node = sweep.node_of(gap)) gap.name = node->name;
  }
  std::sort(gaps.begin(), gaps.end(), [](const Gap& a, const Gap& b) {
    const int order = natural_compare(a.name, b.name);
    return order != 0 ? order < 0 : identity_of(a) < identity_of(b);
  });
  const auto same = [](const Gap& a, const Gap& b) {
    return a.name == b.name && identity_of(a) == identity_of(b);
  };
  gaps.erase(std::unique(gaps.begin(), gaps.end(), same), gaps.end());
}

}  // namespace rdmakit
