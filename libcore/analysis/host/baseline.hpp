#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/host/error_rises.hpp"
#include "model/host/baseline.hpp"
#include "model/host/host.hpp"

namespace rdmakit {

// What one check of a host remembers for the next.

HostBaseline baseline_of(const HostSnapshot& host);

/// Counters start again at a boot, and links count errors while they first train.
bool rebooted_between(const HostBaseline& before, const HostBaseline& now);

/// Finds what was known earlier of the same port of the same adapter.
class EarlierEntries {
 public:
  EarlierEntries(const HostBaseline& before, const HostBaseline& now);

  const BaselineEntry* find(const BaselineEntry& now) const;

 private:
  std::map<std::pair<std::string, std::optional<unsigned>>, const BaselineEntry*> entries_;
};

/// The netdev's losses of carrier count as link-downs.
std::vector<ErrorRise> rises_between(const BaselineEntry& before, const BaselineEntry& now);

/// For an entry that is saved again without being read. Pauses are held against the time since the last
/// check, so an older count would look like a storm.
LinkSamples without_pauses(const LinkSamples& links);

/// Keeps the earlier value of each counter that could not be read now, so that its rise is found later.
void carry_over_unread(const HostBaseline& before, HostBaseline& now);

}  // namespace rdmakit
