#pragma once

#include "analysis/traffic/rates.hpp"
#include "report/report.hpp"

namespace rdmakit {

enum class TrafficScope { local, fabric };

/// How tables show bytes per second.
struct RateUnit {
  std::string_view label;
  double bytes;

  std::optional<double> of(std::optional<double> bytes_per_second) const {
    return bytes_per_second ? std::optional(*bytes_per_second / bytes) : std::nullopt;
  }
};
inline constexpr std::array<RateUnit, 3> rate_units{{{"Gb/s", 1e9 / 8}, {"GB/s", 1e9}, {"GiB/s", 1 << 30}}};

std::string_view traffic_metric_prefix(TrafficScope scope);
std::vector<ColumnSpec> traffic_columns(TrafficScope scope, RateUnit unit);

/// "48% rx": the paused share in the direction that has more.
Value paused_text(const PortRates& row);
Tone paused_tone(const PortRates& row);

/// One interval, which ended with `sample`.
Report traffic_report(const TrafficRates& rates, const TrafficReading& sample, WallTime time,
                      TrafficScope scope, RateUnit unit);
/// For people only. With `top`, only that many of the busiest rows.
Report traffic_summary_report(const TrafficSummary& summary, RateUnit unit, std::optional<size_t> top);

}  // namespace rdmakit
