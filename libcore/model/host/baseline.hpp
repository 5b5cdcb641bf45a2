#pragma once

#include <optional>
#include <string>
#include <vector>

#include <map>
#include "model/host/host.hpp"

namespace rdmakit {

/// A stretch of time in which a port's packets were lost on the way, or its requests timed out.
struct LossSpell {
  TimeSpan span;
  uint64_t count = 0;
};

/// What one check remembers of a port, or of a device as a whole, for the next.
struct BaselineEntry {
  std::string device;
  std::optional<unsigned> port;
  std::optional<uint64_t> guid;
  bool is_virtual = false;  ///< It may come and go: a VF, or a device that carries no data.
  std::optional<uint64_t> carrier_losses;
  HostSample errors;
  std::string driver;  ///< Not saved: only the later of two checks needs it.
  LinkSamples links;
  std::optional<uint64_t> bytes;  ///< Sent and received.
  std::optional<uint64_t> packets;
  std::optional<PcieErrors> pcie_errors;
  std::string module_serials;  ///< Empty if they were never read.
  // These last across boots, and show that the port is meant to be in use.
  bool was_active = false;
  bool had_address = false;
  /// The latest. It is no fault of this host, but evidence of another's.
  std::optional<LossSpell> losses;
  /// How long before its baseline's time it was read, if later checks were about other devices.
  double age = 0;
  /// The same for each counter that later checks could not read, by name.
  std::map<std::string, double, std::less<>> counter_ages;

  double age_of(std::string_view counter) const {
    const auto own = counter_ages.find(counter);
    return age + (own != counter_ages.end() ? own->second : 0);
  }
};

struct HostBaseline {
  WallTime time;
  std::optional<std::string> boot_id;
  std::vector<BaselineEntry> entries;
};

}  // namespace rdmakit
