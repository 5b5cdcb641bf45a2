#include "analysis/fleet/odd_subnets.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "analysis/consensus.hpp"
#include "analysis/share.hpp"

namespace rdmakit {
namespace {

/// Where the routes tell no subnet that hosts share, the start of the address stands in for one.
enum class SubnetSource { routes, three_bytes, two_bytes };

std::string subnet_by(SubnetSource source, const FleetPort* port) {
  if (port == nullptr) return "";
  if (source == SubnetSource::routes) return port->setting("subnet");
  // The same share of an IPv6 address is two or three of its groups.
  const std::string& address = port->setting("address");
  size_t end = 0;
  for (int part = source == SubnetSource::two_bytes ? 2 : 3; part > 0; --part) {
    end = address.find_first_of(".:", end) + 1;
    if (end == 0) return "";
  }
  return address.substr(0, end) + "*";
}

/// A host's subnet at each position. It is empty where that is not known.
using SubnetRow = std::vector<std::string>;

class SubnetPattern {
 public:
  explicit SubnetPattern(const HostType& type) : type_(type), rows_(type.members.size()) {
    for (size_t position = 0; position < type.positions.size(); ++position) add_position(position);
    for (const SubnetRow& row : rows_) {
      alike_.add(row);
      for (const std::string_view subnet : std::set<std::string_view>(row.begin(), row.end()))
        ++hosts_in_[subnet];
    }
    for (const auto& [row, count] : alike_.counts()) {
      constexpr Share nearly_all{3, 4};
      if (nearly_all.is_reached(count, rows_.size())) prevailing_ = &row;
      for (const std::string& subnet : row) {
        if (!subnet.empty() && 2 * count > hosts_in_.at(subnet)) owners_[subnet] = &row;
      }
    }
  }

  std::optional<OddSubnets> judge(size_t member) const {
    const SubnetRow& own = rows_[member];
    const SubnetRow* usual = companions_of(own);
    // The slots behind a lost adapter may have moved up.
    if (usual == nullptr || type_.members[member].lacks_some()) return std::nullopt;
    OddSubnets odd{.host = type_.members[member].host, .peers = alike_.count_of(*usual)};
    // A few hosts with a subnet that nobody else has are the last rack, if each rack has its own.
    const bool may_be_typed = alike_.count_of(own) <= 2 || usual == prevailing_;
    size_t known = 0;
    for (size_t position = 0; position < own.size(); ++position) {
      if (own[position].empty() || (*usual)[position].empty()) continue;
      ++known;
      if (own[position] == (*usual)[position]) continue;
      const bool is_of_other_rail = std::ranges::count(*usual, own[position]) > 0;
      // Addresses that are handed out in a row run into the next third byte.
      if (!is_of_other_rail && (!may_be_typed || sources_[position] == SubnetSource::three_bytes) &&
          !is_far_off(member, position, *usual))
        continue;
      odd.is_on_other_rail = odd.is_on_other_rail || is_of_other_rail;
      odd.rails.push_back({type_.members[member].ports[position], own[position], (*usual)[position]});
    }
    constexpr Share a_slip{1, 20};
    const size_t alike = alike_.count_of(own);
    const bool is_rare = !a_slip.is_exceeded(alike, odd.peers) || (alike <= 2 && known > 1);
    odd.may_be_other_rack =
        !odd.is_on_other_rail && (!is_rare || odd.rails.size() > std::max<size_t>(1, known / 2));
    if (odd.rails.empty()) return std::nullopt;
    if (known == 1 && !odd.is_on_other_rail) {
      const std::vector<Neighbour>& heard = odd.rails[0].port->neighbours;
      odd.is_in_doubt = heard.empty();
      if (!heard.empty() && !has_hosts_of(heard[0], *usual)) odd.may_be_other_rack = true;
    }
    return odd;
  }

 private:
  bool has_hosts_of(const Neighbour& leaf, const SubnetRow& subnets) const {
    const auto is_on_leaf = [&](const FleetPort& port) {
      return std::ranges::count(port.neighbours, leaf.chassis, &Neighbour::chassis) > 0;
    };
    for (size_t member = 0; member < rows_.size(); ++member) {
      if (rows_[member] == subnets && std::ranges::any_of(type_.members[member].host->ports, is_on_leaf))
        return true;
    }
    return false;
  }

  /// It takes the narrowest subnets in which most hosts are not alone.
  void add_position(size_t position) {
    for (const SubnetSource source :
         {SubnetSource::routes, SubnetSource::three_bytes, SubnetSource::two_bytes}) {
      std::unordered_map<std::string, size_t> hosts;
      SubnetRow column;
      for (const HostType::Member& member : type_.members)
        ++hosts[column.emplace_back(subnet_by(source, member.ports[position]))];
      const auto is_shared = [&](const std::string& subnet) {
        return !subnet.empty() && hosts.at(subnet) > 1;
      };
      if (source != SubnetSource::two_bytes &&
          2 * std::ranges::count_if(column, is_shared) <= std::ssize(column))
        continue;
      sources_.push_back(source);
      for (size_t member = 0; member < column.size(); ++member)
        rows_[member].push_back(std::move(column[member]));
      return;
    }
  }

  const SubnetRow* companions_of(const SubnetRow& own) const {
    const size_t count = alike_.count_of(own);
    const auto outnumbers = [&](const SubnetRow* row) {
      return row != nullptr && are_outnumbered(count, alike_.count_of(*row));
    };
    if (are_outnumbered(count, alike_.agreeing())) {
      std::map<const SubnetRow*, size_t> shared;
      for (const std::string& subnet : own) {
        if (const auto owner = owners_.find(subnet); owner != owners_.end() && outnumbers(owner->second))
          ++shared[owner->second];
      }
      const auto most = std::ranges::max_element(
          shared, {}, [](const auto& each) { return std::tie(each.second, *each.first); });
      if (most != shared.end()) return most->first;
    }
    return outnumbers(prevailing_) ? prevailing_ : nullptr;
  }

  /// Whether even the first two bytes differ, on a host that is alone in that.
  bool is_far_off(size_t member, size_t position, const SubnetRow& usual) const {
    const std::string wide = subnet_by(SubnetSource::two_bytes, type_.members[member].ports[position]);
    return sources_[position] == SubnetSource::three_bytes && alike_.count_of(rows_[member]) <= 2 &&
           !usual[position].starts_with(wide.substr(0, wide.size() - 1));
  }

  const HostType& type_;
  std::vector<SubnetSource> sources_;  ///< By position.
  std::vector<SubnetRow> rows_;        ///< By member.
  Consensus<SubnetRow> alike_;
  std::unordered_map<std::string_view, size_t> hosts_in_;
  /// The row that most of a subnet's hosts have.
  std::unordered_map<std::string_view, const SubnetRow*> owners_;
  const SubnetRow* prevailing_ = nullptr;
};

}  // namespace

std::vector<OddSubnets> find_odd_subnets(const HostType& type) {
  const SubnetPattern pattern(type);
  std::vector<OddSubnets> all;
  for (size_t member = 0; member < type.members.size(); ++member) {
    if (auto odd = pattern.judge(member)) all.push_back(std::move(*odd));
  }
  return all;
}

}  // namespace rdmakit
