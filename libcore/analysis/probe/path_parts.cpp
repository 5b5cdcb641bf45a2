#include "analysis/probe/path_parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "base/disjoint_sets.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

unsigned last_byte_of(std::string_view address) {
  return parse_integer<unsigned>(address.substr(address.rfind('.') + 1)).value_or(0);
}

using AddressId = uint32_t;
constexpr AddressId no_answer = 0;
using TracedHops = std::vector<AddressId>;

/// What the addresses in all traces tell of the switches.
class TracedAddresses {
 public:
  explicit TracedAddresses(const ProbeRun& run) : traces_(run.flows.size()) {
    for (size_t flow = 0; flow < traces_.size(); ++flow) {
      traces_[flow].reserve(run.flows[flow].hops.size());
      for (const std::string& address : run.flows[flow].hops) {
        const auto [entry, is_new] = ids_.try_emplace(address, addresses_.size());
        if (is_new) addresses_.push_back(address);
        if (is_new && !traces_[flow].empty() && (last_byte_of(address) + 1) % 4 < 2) has_links_of_two_ = true;
        traces_[flow].push_back(entry->second);
      }
    }
    std::vector<bool> is_first(addresses_.size());
    for (const TracedHops& hops : traces_) {
      if (hops.size() > 1 && hops.front() != no_answer) is_first[hops.front()] = true;
    }
    name_switches_ = std::ranges::any_of(
        traces_, [&](const TracedHops& hops) { return hops.size() > 1 && is_first[hops.back()]; });
    switches_ = DisjointSets(addresses_.size());
    if (!name_switches_) join_interfaces();
  }

  const TracedHops& trace_of(size_t flow) const { return traces_[flow]; }
  /// A router answers from the interface on which the packet came in, or else always from one address.
  std::optional<uint64_t> link_into(const TracedHops& hops, size_t hop) const {
    if (hops[hop] == no_answer || (name_switches_ && hops[hop - 1] == no_answer)) return std::nullopt;
    return uint64_t{name_switches_ ? hops[hop - 1] : no_answer} << 32 | hops[hop];
  }
  /// One address for all interfaces of that switch.
  size_t switch_of(AddressId address) { return switches_.leader_of(address); }

  PathPart part_of(PathPart::Kind kind, uint64_t number) const {
    const auto low = static_cast<uint32_t>(number);
    if (kind == PathPart::Kind::dead_end) return {kind, 0, std::string(addresses_[low])};
    if (kind != PathPart::Kind::link) return {kind, low};
    const size_t near = name_switches_ ? number >> 32 : other_end_of(low);
    return {kind, 0, std::string(addresses_[near]), std::string(addresses_[low])};
  }

 private:
  /// Two interfaces are of one switch if traces go on from both over the same link, or from one out by the
  /// other.
  void join_interfaces() {
    std::vector<AddressId> before(addresses_.size(), no_answer);
    for (const TracedHops& hops : traces_) {
      for (size_t hop = 1; hop < hops.size(); ++hop) {
        if (hops[hop] == no_answer || hops[hop - 1] == no_answer) continue;
        if (before[hops[hop]] == no_answer) before[hops[hop]] = hops[hop - 1];
        switches_.join(hops[hop - 1], before[hops[hop]]);
      }
    }
    for (AddressId far = 0; far < before.size(); ++far) {
      const AddressId near = before[far] != no_answer ? other_end_of(far) : no_answer;
      if (near != no_answer) switches_.join(near, before[far]);
    }
  }

  /// A link between routers has a /31 or a /30. It is only named if some trace has come in by it.
  AddressId other_end_of(AddressId end) const {
    const std::string_view address = addresses_[end];
    const std::string other = fmt::format("{}.{}", address.substr(0, address.rfind('.')),
                                          last_byte_of(address) ^ (has_links_of_two_ ? 1U : 3U));
    return ids_.contains(other) ? ids_.at(other) : no_answer;
  }

  std::unordered_map<std::string_view, AddressId> ids_{{"", no_answer}};
  std::vector<std::string_view> addresses_{""};
  std::vector<TracedHops> traces_;  ///< By flow.
  DisjointSets switches_{0};
  bool name_switches_ = false;
  bool has_links_of_two_ = false;  ///< Some address would be the first or last of a /30.
};

}  // namespace

std::string PathPart::cable_key() const {
  if (is_adapter()) return std::to_string(adapter);
  return kind == Kind::link ? fmt::format("{} {}", std::min(near, far), std::max(near, far))
                            : "after " + near;
}

PathParts::PathParts(const ProbeRun& run) {
  TracedAddresses addresses(run);
  // By kind: the number of an adapter, a switch or a link. Words are only made for a part that is new.
  std::map<PathPart::Kind, std::unordered_map<uint64_t, PartId>> ids;
  for (size_t index = 0; index < run.flows.size(); ++index) {
    const ProbeFlow& flow = run.flows[index];
    if (!flow.again || flow.again->all_sent() == 0) continue;
    Path& path = paths.emplace_back(Path{index});
    const auto add = [&](PathPart::Kind kind, uint64_t number, Hops hop = {}) {
      const auto [entry, is_new] = ids[kind].try_emplace(number, parts.size());
      if (is_new) {
        parts.push_back(addresses.part_of(kind, number));
        hops_of_part.emplace_back();
      }
      hops_of_part[entry->second] |= hop;
      if (std::ranges::count(path.parts, entry->second) == 0) path.parts.push_back(entry->second);
    };
    add(PathPart::Kind::sender, flow.from);
    add(PathPart::Kind::receiver, flow.to);
    const TracedHops& hops = addresses.trace_of(index);
    size_t answered = hops.size();
    while (answered > 0 && hops[answered - 1] == no_answer) --answered;
    const bool is_dead = flow.again->all_lost() == flow.again->all_sent();
    if (is_dead && answered > 0 && answered < hops.size())
      add(PathPart::Kind::dead_end, addresses.switch_of(hops[answered - 1]));
    // The link into the first router is the sender's own.
    for (size_t hop = 1; hop < std::min(hops.size(), Hops().size()); ++hop) {
      if (const auto link = addresses.link_into(hops, hop)) {
        add(PathPart::Kind::link, *link, Hops().set(hop));
      } else {
        path.unknown_hops.set(hop);
      }
    }
  }
}

}  // namespace rdmakit
