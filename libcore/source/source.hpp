#pragma once

#include <functional>

#include "model/fabric/physical.hpp"
#include "model/fabric/port_filter.hpp"
#include "model/fabric/settings.hpp"

namespace rdmakit {

/// Each step includes those before it.
enum class Data {
  cabling,
  counters,
  details_of_errors,  ///< The causes of receive errors and discards, on the ports that have any.
  details,
};

/// What is asked through NVIDIA's vendor class. Each step includes the one before it.
enum class VendorData { none, nodes, nodes_and_ports };

/// A reading of the bit error rates that takes little time and is never a problem. With an earlier sweep,
/// only the ports whose turn it is are read, and the suspects.
struct RateSurvey {
  /// Whether the modules of this port's cable should be read too. It is also asked before there are readings.
  std::function<bool(const Sweep&, PortRef, const PortReadings&)> is_suspect;
  /// For a history, which the readings of all the sound ports would soon fill.
  bool keeps_only_suspects = false;
};

/// Which ports to read, and what of them. A source that has more at no cost may give more data.
struct ReadPlan {
  Data data = Data::counters;
  PortFilter ports;
  NameMap names;            ///< Applied first, so that the filter can use them.
  bool managers = false;    ///< Ask the subnet managers for their state.
  bool all_routes = false;  ///< Read the routes between the chosen adapters and all others.
  bool partitions = false;  ///< Look for partitions, and read them if there are any.
  /// A live sweep that came shortly before, whose cabling need not all be discovered again.
  const Sweep* earlier = nullptr;
  uint64_t turn = 0;  ///< It must rise by one from each such sweep to the next.

  VendorData vendor = VendorData::none;
  std::optional<RateSurvey> survey;  ///< For a live sweep of counters without `vendor`.

  /// Whether anything is fetched by LID, which takes an active port.
  bool needs_lids() const { return data != Data::cabling || vendor != VendorData::none; }
  bool may_ask_vendor() const { return vendor != VendorData::none || survey; }
  bool needs_routes() const { return all_routes || ports.reach != Reach::own_cables; }
};

/// Somewhere that sweeps come from: the live fabric, or a file.
class Source {
 public:
  virtual ~Source() = default;

  /// What could not be read becomes gaps, in a stable order. Throws Error if there is nothing to show.
  virtual Sweep read(const ReadPlan& plan) = 0;
};

/// A sweep that was read whole, with the plan's names and selection.
Sweep as_planned(Sweep stored, const ReadPlan& plan);

}  // namespace rdmakit
