#include "analysis/fleet/host_types.hpp"

#include <functional>
#include <map>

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
  size_t same = 0;   ///< Those that have its card and link layer too.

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
        if (own.chip == due.chip && own.board == due.board && own.link_layer == due.link_layer) ++match.same;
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
  explicit GrowingType(const Batch& batch) : first(&batch), type{.members = batch.hosts} {
    for (const HostType::Member& member : batch.hosts)
      name_kinds.add(kind_of_name(member.host->short_name()));
  }

  /// Names that follow no pattern tell nothing.
  bool fits_names_of(const Batch& batch) const {
    return name_kinds.agreeing() == 1 ||
           std::ranges::any_of(batch.hosts, [&](const HostType::Member& member) {
             return name_kinds.count_of(kind_of_name(member.host->short_name())) > 0;
           });
  }
  bool may_be_product_of(const Batch& batch) const {
    return first->build.product.empty() || batch.build.product.empty() ||
           first->build.product == batch.build.product;
  }

  const Batch* first;
  Consensus<std::string> name_kinds;
  HostType type;
};

bool is_part_of(const PortMatch& match) {
  return match.same == match.is_placed.size() && match.same < match.at_position.size();
}

/// Adapters fail one at a time, a few with their PCIe switch, or all with their driver. Many hosts that
/// differ in another way were built so.
bool is_a_variant(const Batch& batch, const GrowingType& known, const PortMatch& match) {
  constexpr size_t a_few = 3;
  constexpr Share rare_in_type{1, 10};
  constexpr Share small_change{1, 4};
  const size_t count = batch.hosts.size();
  const size_t positions = match.at_position.size();
  const bool is_rare = count <= a_few || !rare_in_type.is_exceeded(count, count + known.first->hosts.size());
  // A board that was swapped may spell the product in another way.
  if (!known.may_be_product_of(batch)) return is_rare && positions > 0 && match.distance() == 0;
  if (batch.build.ports.empty()) return positions > 0;
  if (!is_rare || match.alike == 0) return false;
  return match.distance() == 1 || !small_change.is_exceeded(match.distance(), positions) ||
         (count <= a_few && (is_part_of(match) || 2 * match.distance() <= positions));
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

std::vector<std::string> hosts_of_type(const HostType& type) {
  std::vector<std::string> names;
  names.reserve(type.members.size());
  for (const HostType::Member& member : type.members) names.emplace_back(member.host->short_name());
  return names;
}

std::vector<HostType> sort_into_types(const std::vector<FleetHost>& hosts) {
  // Only the largest types are tried, so that hosts which are all different cost no more than others.
  constexpr size_t most_types_tried = 64;
  const std::vector<Batch> batches = batches_of(hosts);
  std::vector<GrowingType> known;
  for (const Batch& batch : batches) {
    GrowingType* nearest = nullptr;
    PortMatch best;
    std::optional<size_t> fuller;
    for (size_t index = 0; index < std::min(known.size(), most_types_tried); ++index) {
      GrowingType& each = known[index];
      if (!each.fits_names_of(batch)) continue;
      PortMatch match = match_ports(each.first->build, batch.build);
      if (!fuller && each.may_be_product_of(batch) && is_part_of(match)) fuller = index;
      const bool is_nearer = nearest == nullptr || (match.alike > 0 && match.distance() < best.distance());
      if (!is_nearer || !is_a_variant(batch, each, match)) continue;
      nearest = &each;
      best = std::move(match);
    }
    if (nearest != nullptr) {
      add_members(batch, best, nearest->type);
    } else {
      known.emplace_back(batch).type.fuller_type = fuller;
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
