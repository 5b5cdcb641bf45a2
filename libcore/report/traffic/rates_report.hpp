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

/// Other tools' ERRORS are totals.
constexpr std::string_view new_errors_heading = "NEW ERR";

std::string_view traffic_metric_prefix(TrafficScope scope);
std::vector<ColumnSpec> traffic_columns(TrafficScope scope, RateUnit unit);

/// "48% rx": the paused share in the direction that has more.
Value paused_text(const PortRates& row);
Tone paused_tone(const PortRates& row);

/// Keeps the first `count` rows in the order of --sort. Without one, and among equals, the busiest are first.
void keep_top(std::vector<PortRates>& rows, size_t count, TrafficScope scope, RateUnit unit,
              std::string_view sort);

/// One interval, which ended with `sample`.
Report traffic_report(const TrafficRates& rates, const TrafficReading& sample, WallTime time,
                      TrafficScope scope, RateUnit unit);
/// For people only.
Report traffic_summary_report(std::vector<const TrafficSummary::Row*> rows, Seconds span, RateUnit unit);

}  // namespace rdmakit
