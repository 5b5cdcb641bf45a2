#include "analysis/fleet/host_types.hpp"

#include <functional>
#include <map>
#include <span>

#include "analysis/consensus.hpp"
#include "analysis/share.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

/// What tells a port from the others of its host.
struct PortHardware {
  std::string_view slot;
  std::string_view driver;
  std::string_view chip;
  unsigned number = 1;
  std::string_view board;
  std::string_view link_layer;

  auto operator<=>(const PortHardware&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Build {
  std::string_view product;
  std::vector<PortHardware> ports;

  auto operator<=>(const Build&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Hosts with the very same hardware. Their ports are in the order of the build's.
struct Batch {
  Build build;
  std::vector<HostType::Member> hosts;
};

std::vector<Batch> batches_of(const std::vector<FleetHost>& hosts) {
  std::map<Build, size_t> places;
  std::vector<Batch> batches;
  for (const FleetHost& host : hosts) {
    std::vector<std::pair<PortHardware, const FleetPort*>> ports;
    ports.reserve(host.ports.size());
    for (const FleetPort& port : host.ports) {
      ports.push_back({{port.setting("slot"), port.setting("driver"), port.setting("chip"), port.number,
                        port.setting("board"), port.setting("link_layer")},
                       &port});
    }
    // Adapters without a slot stay in the order of their names.
    std::ranges::sort(ports);
    Build build{host.setting("product")};
    HostType::Member member{&host};
    for (const auto& [hardware, port] : ports) {
      build.ports.push_back(hardware);
      member.ports.push_back(port);
    }
    const auto [place, is_new] = places.try_emplace(build, batches.size());
    if (is_new) batches.push_back({std::move(build)});
    batches[place->second].hosts.push_back(std::move(member));
  }
  std::ranges::stable_sort(batches, std::greater(), [](const Batch& batch) {
    return std::pair(batch.hosts.size(), batch.build.ports.size());
  });
  return batches;
}

/// How the ports of one build stand to the positions of another.
struct PortMatch {
  std::vector<std::optional<size_t>> at_position;
  std::vector<bool> is_placed;
  size_t alike = 0;  ///< Those that have their position's chip.

  size_t distance() const { return std::max(at_position.size(), is_placed.size()) - alike; }
};

/// A lost adapter can shift the addresses behind it, and cards get moved. So what is not in its slot is
/// matched by its model, in order.
PortMatch match_ports(const Build& model, const Build& build) {
  using Hardware = const PortHardware&;
  PortMatch match{std::vector<std::optional<size_t>>(model.ports.size()),
                  std::vector<bool>(build.ports.size())};
  const auto place_if = [&](const auto& fits) {
    for (size_t position = 0; position < model.ports.size(); ++position) {
      Hardware due = model.ports[position];
      for (size_t port = 0; port < build.ports.size() && !match.at_position[position]; ++port) {
        Hardware own = build.ports[port];
        if (match.is_placed[port] || own.number != due.number || !fits(own, due)) continue;
        match.at_position[position] = port;
        match.is_placed[port] = true;
        if (own.driver == due.driver && (own.chip == due.chip || own.chip.empty())) ++match.alike;
      }
    }
  };
  const auto same_chip = [](Hardware a, Hardware b) { return a.driver == b.driver && a.chip == b.chip; };
  place_if(std::equal_to());
  place_if([&](Hardware a, Hardware b) {
    return same_chip(a, b) && a.board == b.board && a.link_layer == b.link_layer;
  });
  place_if([](Hardware a, Hardware b) { return !a.slot.empty() && a.slot == b.slot; });
  place_if(same_chip);
  return match;
}

struct GrowingType {
  const Batch* first = nullptr;
  std::string name_kind;  ///< Empty unless most of its first hosts share one.
  HostType type;
};

std::string usual_name_kind(const Batch& batch) {
  Consensus<std::string> kinds;
  for (const HostType::Member& member : batch.hosts) kinds.add(kind_of_name(member.host->short_name()));
  return kinds.agreement() == Agreement::majority && kinds.agreeing() > 1 ? kinds.usual() : "";
}

/// Adapters fail one at a time, or a few with their PCIe switch. Many hosts that differ in the same way were
/// built so, and so was a host that differs and is named for another role.
bool is_a_variant(const Batch& batch, const GrowingType& known, const PortMatch& match) {
  constexpr size_t a_few = 3;
  constexpr Share rare_in_type{1, 20};
  constexpr Share small_change{1, 4};
  const size_t count = batch.hosts.size();
  const size_t positions = match.at_position.size();
  if (positions == 0 || (count > a_few && rare_in_type.is_exceeded(count, known.first->hosts.size())))
    return false;
  const bool has_its_role =
      known.name_kind.empty() || std::ranges::any_of(batch.hosts, [&](const auto& member) {
        return kind_of_name(member.host->short_name()) == known.name_kind;
      });
  if (!has_its_role) return false;
  if (batch.build.ports.empty()) return true;
  if (match.alike == 0) return false;
  return match.distance() == 1 || !small_change.is_exceeded(match.distance(), positions) ||
         (count < a_few && 2 * match.distance() <= positions);
}

void add_members(const Batch& batch, const PortMatch& match, HostType& type) {
  for (const HostType::Member& host : batch.hosts) {
    HostType::Member& member = type.members.emplace_back(HostType::Member{host.host});
    for (const auto& port : match.at_position) member.ports.push_back(port ? host.ports[*port] : nullptr);
    for (size_t port = 0; port < host.ports.size(); ++port) {
      if (!match.is_placed[port]) member.extra.push_back(host.ports[port]);
    }
  }
}

void name_positions(HostType& type) {
  for (size_t position = 0; position < type.members[0].ports.size(); ++position) {
    Consensus<std::string_view> names;
    for (const HostType::Member& member : type.members) {
      if (member.ports[position] != nullptr) names.add(member.ports[position]->device);
    }
    const auto has_it = [&](const HostType::Member& member) {
      return member.ports[position] != nullptr &&
             names.count_of(member.ports[position]->device) == names.agreeing();
    };
    type.positions.push_back(std::ranges::find_if(type.members, has_it)->ports[position]);
  }
}

}  // namespace

std::vector<HostType> sort_into_types(const std::vector<FleetHost>& hosts) {
  // Only the largest types are tried, so that hosts which are all different cost no more than others.
  constexpr size_t most_types_tried = 64;
  const std::vector<Batch> batches = batches_of(hosts);
  std::vector<GrowingType> known;
  for (const Batch& batch : batches) {
    GrowingType* nearest = nullptr;
    PortMatch best;
    for (GrowingType& each : std::span(known).first(std::min(known.size(), most_types_tried))) {
      const Build& model = each.first->build;
      if (!model.product.empty() && !batch.build.product.empty() && model.product != batch.build.product)
        continue;
      PortMatch match = match_ports(model, batch.build);
      const bool is_nearer = nearest == nullptr || (match.alike > 0 && match.distance() < best.distance());
      if (!is_nearer || !is_a_variant(batch, each, match)) continue;
      nearest = &each;
      best = std::move(match);
    }
    if (nearest != nullptr) {
      add_members(batch, best, nearest->type);
    } else {
      known.push_back({&batch, usual_name_kind(batch), {.members = batch.hosts}});
    }
  }
  std::vector<HostType> types;
  for (GrowingType& each : known) {
    // The hosts are in natural order.
    std::ranges::sort(each.type.members, {}, &HostType::Member::host);
    name_positions(types.emplace_back(std::move(each.type)));
  }
  return types;
}

}  // namespace rdmakit
