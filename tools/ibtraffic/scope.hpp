#pragma once

#include <functional>

#include "cli/option.hpp"
#include "cli/output.hpp"
#include "report/traffic/rates_report.hpp"
#include "source/host/device_list.hpp"

namespace rdmakit::ibtraffic {

/// Each call reads every port once. The last one of a run leaves nothing for later.
using Sampler = std::function<TrafficReading(bool is_last)>;

/// The fabric as a source, in terms that need no InfiniBand header.
struct FabricSource {
  Options options;
  std::function<Sampler(const Output&)> open;
};
/// In a build without the InfiniBand libraries, it has no options and opening it fails.
FabricSource make_fabric_source();

struct Settings {
  std::string sysroot;
  PortSelection ports;
  FabricSource fabric = make_fabric_source();

  Seconds interval{1};
  std::optional<uint64_t> count;
  std::optional<size_t> top;
  bool by_node = false;
  size_t unit = 0;  ///< In rate_units.
  bool top_of_fabric = false;
};

Sampler open_sampler(TrafficScope scope, const Settings& settings, const Output& output);

}  // namespace rdmakit::ibtraffic
