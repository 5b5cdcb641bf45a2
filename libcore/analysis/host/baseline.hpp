#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/host/error_rises.hpp"
#include "model/host/baseline.hpp"
#include "model/host/host.hpp"
#include "model/place.hpp"

namespace rdmakit {

// What one check of a host remembers for the next.

HostBaseline baseline_of(const HostSnapshot& host);

/// Counters start again at a boot, and links count errors while they first train.
bool rebooted_between(const HostBaseline& before, const HostBaseline& now);

/// Finds what was known earlier of the same port of the same adapter.
class EarlierEntries {
 public:
  EarlierEntries(const HostBaseline& before, const HostBaseline& now);

  /// Nothing from before a boot.
  const BaselineEntry* find(const BaselineEntry& now) const {
    return has_rebooted_ ? nullptr : find_of_any_boot(now);
  }
  const BaselineEntry* find_of_any_boot(const BaselineEntry& now) const;

 private:
  std::map<std::pair<std::string, std::optional<unsigned>>, const BaselineEntry*> entries_;
  bool has_rebooted_;
};

/// What a port has carried in both directions. Nothing if that is not known.
std::optional<double> traffic_between(std::optional<uint64_t> before, std::optional<uint64_t> now);

/// The netdev's losses of carrier count as link-downs.
std::vector<ErrorRise> rises_between(const BaselineEntry& before, const BaselineEntry& now);

/// All that its counters hold, but for those that have kept their value from the `last_boot`.
std::vector<ErrorRise> totals_of(const BaselineEntry& now, const BaselineEntry* last_boot);

/// For an entry that is saved again without being read. Pauses are held against the time since the last
/// check, so an older count would look like a storm.
LinkSamples without_pauses(const LinkSamples& links);

/// How long a fault or a spell of losses that has ended may still help to explain something.
constexpr std::chrono::hours recent_past{24};

/// Gives each entry its latest spell of losses, unless that is no longer recent.
void note_losses(const HostBaseline& before, HostBaseline& now);

/// So that a port which was retired on purpose is not missed.
void forget_use(HostBaseline& baseline, const Places& ports);

/// Keeps the earlier value of each counter that could not be read now, so that its rise is found later,
/// and what outlasts a boot.
void carry_over_unread(const HostBaseline& before, HostBaseline& now);

}  // namespace rdmakit
