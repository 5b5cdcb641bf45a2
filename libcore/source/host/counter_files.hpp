#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/host/host.hpp"
#include "source/host/directory.hpp"

namespace rdmakit {

/// Whether a counter is wanted. It is asked before the file is opened.
using CounterFilter = std::function<bool(CounterGroup, const std::string& name)>;

inline bool every_counter(CounterGroup /*group*/, const std::string& /*name*/) {
  return true;
}

/// Whose counters are being read.
struct CounterOwner {
  std::string device;
  std::optional<unsigned> port;
  std::string driver;
};

enum class GroupReading { absent, read, errors_missed };

/// Adds the wanted counters of one group, reading each file once.
/// `directory` is the port's or the device's.
GroupReading read_counter_group(const Directory& directory, CounterGroup group, const CounterOwner& owner,
                                const CounterFilter& wanted, Counters& counters, Problems& problems);

}  // namespace rdmakit
