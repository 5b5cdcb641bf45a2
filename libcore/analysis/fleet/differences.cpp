#include "analysis/fleet/differences.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <span>

#include "analysis/consensus.hpp"

namespace rdmakit {
namespace {

/// One member's value at one position.
struct Vote {
  size_t member = 0;
  const FleetPort* port = nullptr;
  std::string_view value;
};

/// One setting of one type, over all positions.
class Ballot {
 public:
  Ballot(const HostType& type, const Setting& setting) : type_(type), setting_(setting) {}

  void count(const std::vector<Vote>& votes) {
    const auto is_like_the_first = [&](const Vote& vote) { return vote.value == votes[0].value; };
    if (std::ranges::all_of(votes, is_like_the_first)) return;
    Consensus<std::string_view> values;
    for (const Vote& vote : votes) values.add(vote.value);
    const auto is_rare = [&](std::string_view value) {
      return are_outnumbered(values.count_of(value), values.agreeing());
    };
    // Among values that are mostly rare, none is odd.
    const auto rare = static_cast<size_t>(std::ranges::count_if(votes, is_rare, &Vote::value));
    const bool has_odd_ones = 2 * rare < votes.size();
    const bool is_split = !has_odd_ones || votes.size() - rare > values.agreeing();
    const std::string_view usual = values.usual();
    for (const Vote& vote : votes) {
      if (has_odd_ones && is_rare(vote.value)) {
        OddHost& odd =
            odd_.try_emplace(vote.member, OddHost{type_.members[vote.member].host, &type_, &setting_})
                .first->second;
        odd.peers = std::max(odd.peers, values.agreeing());
        odd.differences.push_back({vote.port, vote.value, usual});
      } else if (is_split) {
        split_[vote.member].push_back(vote.value);
        // Where each host has names of its own, that is how the site works.
        const bool is_own_naming = setting_.is_numbering && values.agreeing() == 1 && votes.size() > 2;
        is_harmful_ = is_harmful_ || (!is_own_naming && either_harms(vote.value, usual));
      }
    }
  }

  void add_to(Differences& all) && {
    for (auto& [member, odd] : odd_) all.odd.push_back(std::move(odd));
    if (split_.empty()) return;
    SplitSetting split{&setting_, {}, is_harmful_};
    for (const auto& [member, values] : split_)
      split.hosts_by_value[joined_values(values)].push_back(type_.members[member].host);
    // One rollout may have reached several types.
    const auto same = std::ranges::find_if(all.split, [&](const SplitSetting& other) {
      const auto value_of = [](const auto& group) -> const std::string& { return group.first; };
      return other.setting == &setting_ &&
             std::ranges::equal(other.hosts_by_value, split.hosts_by_value, {}, value_of, value_of);
    });
    if (same == all.split.end()) return all.split.push_back(std::move(split));
    for (const auto& [value, hosts] : split.hosts_by_value)
      std::ranges::copy(hosts, std::back_inserter(same->hosts_by_value.at(value)));
  }

 private:
  bool either_harms(std::string_view a, std::string_view b) const {
    return a != b && setting_.harms != nullptr && (setting_.harms(a, b) || setting_.harms(b, a));
  }

  const HostType& type_;
  const Setting& setting_;
  std::map<size_t, OddHost> odd_;  ///< By member.
  std::map<size_t, std::vector<std::string_view>> split_;
  bool is_harmful_ = false;
};

void compare_hosts(const HostType& type, size_t row, Differences& all) {
  std::vector<Vote> votes;
  for (size_t member = 0; member < type.members.size(); ++member) {
    if (const std::string& value = type.members[member].host->settings[row]; !value.empty())
      votes.push_back({member, nullptr, value});
  }
  Ballot ballot(type, host_settings()[row]);
  ballot.count(votes);
  std::move(ballot).add_to(all);
}

/// For each position and setting, whether any two members differ. Most never do, and this finds that quickly.
using Variety = std::vector<std::vector<bool>>;

Variety variety_of(const HostType& type) {
  Variety variety(type.positions.size(), std::vector<bool>(port_settings().size()));
  for (const HostType::Member& member : type.members) {
    for (size_t position = 0; position < variety.size(); ++position) {
      const FleetPort* port = member.ports[position];
      for (size_t row = 0; port != nullptr && row < port->settings.size(); ++row) {
        if (port->settings[row] != type.positions[position]->settings[row]) variety[position][row] = true;
      }
    }
  }
  return variety;
}

void compare_ports(const HostType& type, const Variety& variety, size_t row, Differences& all) {
  const Setting& setting = port_settings()[row];
  const size_t within = setting_index(port_settings(), setting.within);
  Ballot ballot(type, setting);
  for (size_t position = 0; position < type.positions.size(); ++position) {
    if (!variety[position][row]) continue;
    std::map<std::string_view, std::vector<Vote>> votes;
    for (size_t index = 0; index < type.members.size(); ++index) {
      const HostType::Member& member = type.members[index];
      const FleetPort* port = member.ports[position];
      if (port == nullptr || port->settings[row].empty() || (setting.is_numbering && member.lacks_some()))
        continue;
      votes[setting.within.empty() ? std::string_view() : port->settings[within]].push_back(
          {index, port, port->settings[row]});
    }
    for (const auto& [kind, comparable] : votes) ballot.count(comparable);
  }
  std::move(ballot).add_to(all);
}

}  // namespace

Differences find_differences(const std::vector<HostType>& types) {
  Differences all;
  for (const HostType& type : types) {
    if (type.members.size() < 2) continue;
    const Variety variety = variety_of(type);
    for (size_t row = 0; row < port_settings().size(); ++row) {
      if (port_settings()[row].sameness == Sameness::equal) compare_ports(type, variety, row, all);
    }
    for (size_t row = 0; row < host_settings().size(); ++row) {
      if (host_settings()[row].sameness == Sameness::equal) compare_hosts(type, row, all);
    }
  }
  return all;
}

std::string joined_values(const std::vector<std::string_view>& values) {
  std::vector<std::string_view> distinct;
  for (const std::string_view value : values) {
    if (std::ranges::count(distinct, value) == 0) distinct.push_back(value);
  }
  return fmt::format("{}", fmt::join(distinct, ", "));
}

}  // namespace rdmakit
