#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/host/counter.hpp"
#include "model/host/ethernet_counters.hpp"
#include "model/port_counters.hpp"

namespace rdmakit {

/// The catalogue's entry for a file of that group, or null.
const CounterInfo* describe_counter(CounterGroup group, std::string_view name);
bool is_error_counter(CounterGroup group, std::string_view name);

/// What the file really counts, on a driver that fills it with something else than its name says; or null.
const CounterInfo* misnamed_counter(std::string_view driver, CounterGroup group, std::string_view name);

/// The standard counter that a file in counters/ or counters_ext/ holds.
std::optional<PortCounter> standard_counter(CounterGroup group, std::string_view name);

/// The drivers that have this file in hw_counters/.
std::vector<std::string> drivers_with(std::string_view name);

struct CatalogueEntry {
  CounterGroup group = CounterGroup::standard;
  std::string_view name;  ///< Its file; perfquery's name for a standard counter that has none.
  const CounterInfo* info = nullptr;
  /// Set for a name in ethtool, and for our own name of a RoCE counter. Neither has a `group`.
  const EthernetCounterInfo* ethernet = nullptr;
};

/// Every entry once: the standard counters, then each driver's.
std::vector<CatalogueEntry> catalogue_entries();
/// The same, followed by those of the Ethernet side.
std::vector<CatalogueEntry> catalogue_with_ethernet();

}  // namespace rdmakit
