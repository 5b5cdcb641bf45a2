#include "model/host/ethernet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace rdmakit {
namespace {

void merge_link(EthernetLink& sum, const EthernetLink& other) {
  const auto keep_if_agreed = [](auto& setting, const auto& others) {
    if (setting != others) setting.reset();
  };
  sum.netdev.clear();
  keep_if_agreed(sum.pfc, other.pfc);
  keep_if_agreed(sum.sends_link_pause, other.sends_link_pause);
  keep_if_agreed(sum.obeys_link_pause, other.obeys_link_pause);
  keep_if_agreed(sum.fec, other.fec);
  keep_if_agreed(sum.dscp_priorities, other.dscp_priorities);

  const std::map<std::string_view, uint64_t> values(other.statistics.begin(), other.statistics.end());
  Statistics statistics;
  for (const auto& [name, value] : sum.statistics) {
    const auto found = values.find(name);
    if (found != values.end() && found->second <= all_ones(64) - value)
      statistics.emplace_back(name, value + found->second);
  }
  sum.statistics = std::move(statistics);

  EthernetSample totals;
  for (const EthernetSample::Entry& entry : sum.totals.entries()) {
    if (const auto value = other.totals[entry.key]; value && entry.known)
      totals.set(entry.key, entry.value + *value);
  }
  sum.totals = std::move(totals);
}

}  // namespace

EthernetLink Ethernet::combined() const {
  EthernetLink sum = links.empty() ? EthernetLink() : links.front();
  for (size_t i = 1; i < links.size(); ++i) merge_link(sum, links[i]);
  sum.mtu = mtu;
  return sum;
}

LinkSamples link_samples(const Ethernet& ethernet) {
  LinkSamples samples;
  for (const EthernetLink& link : ethernet.links) {
    if (!link.totals.empty()) samples[link.netdev] = link.totals;
  }
  return samples;
}

std::optional<unsigned> roce_mtu(std::optional<unsigned> mtu) {
  constexpr unsigned headers = 96;  // As the kernel reckons them.
  for (const unsigned payload : {4096U, 2048U, 1024U, 512U, 256U}) {
    if (mtu >= payload + headers) return payload;
  }
  return std::nullopt;
}

std::vector<unsigned> priorities_in(uint8_t bits) {
  std::vector<unsigned> priorities;
  for (unsigned priority = 0; priority < ethernet_priorities; ++priority) {
    if ((bits & 1U << priority) != 0) priorities.push_back(priority);
  }
  return priorities;
}

std::string priorities_text(uint8_t bits) {
  return bits == 0 ? "none" : fmt::format("{}", fmt::join(priorities_in(bits), ","));
}

}  // namespace rdmakit
