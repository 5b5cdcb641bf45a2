#pragma once

#include <optional>
#include <set>
#include <vector>

#include "model/probe/probe.hpp"

// Which adapters write to which under load, and what their rates say.
namespace rdmakit {

/// Transfers that run at once. No adapter is in two.
using LoadRound = std::vector<Transfer>;

/// Each adapter writes to, and is written to by, a far partner and a near one. EFA has no such writes, and
/// adapters that lose packets would only slow their partners.
std::vector<LoadRound> plan_load(const ProbeRun& run, const std::set<AdapterId>& left_out);
/// Pairs the slow adapters with good ones, and with other ones in each `turn`.
std::vector<LoadRound> plan_load_retest(const ProbeRun& run, size_t turn);

/// The best that an adapter has reached with any partner.
struct AdapterRates {
  std::optional<double> sending;
  std::optional<double> receiving;
  std::optional<double> usual;  ///< The median transfer of its rail, if that has enough adapters.
  bool was_retested = false;

  bool is_slow_at(std::optional<double> gbps) const;
  bool is_slow() const { return is_slow_at(sending) || is_slow_at(receiving); }
};

/// By adapter.
std::vector<AdapterRates> rates_under_load(const ProbeRun& run);

}  // namespace rdmakit
