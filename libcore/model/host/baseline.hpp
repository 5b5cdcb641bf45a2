#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/host/host.hpp"

namespace rdmakit {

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
  std::optional<uint64_t> bytes;  ///< Sent and received. They are read only while a fault waits for traffic.
};

struct HostBaseline {
  WallTime time;
  std::optional<std::string> boot_id;
  std::vector<BaselineEntry> entries;
};

}  // namespace rdmakit
