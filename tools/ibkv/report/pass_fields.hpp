#pragma once

#include "format/fields.hpp"
#include "ibkv/result/result.hpp"

namespace rdmakit::kv {

struct Percentile {
  std::string_view name;
  std::string_view label;  ///< In metrics.
  double fraction;
  In uses;
  std::string_view help;
};

constexpr std::array<Percentile, 4> round_trip_percentiles{{
    {"p50", "50", 0.5, In::columns, "Median round trip of a batch, in microseconds"},
    {"p99", "99", 0.99, In::columns, "99th percentile of round trips, in microseconds"},
    {"p999", "99.9", 0.999, In::csv, "99.9th percentile of round trips, in microseconds"},
    {"max", "100", 1, In::csv, "Longest round trip, in microseconds"},
}};

/// In a `Unit` such as std::micro.
template <class Unit>
Value round_trip(const Pass& pass, const Percentile& percentile) {
  const auto time = pass.tally.round_trips.quantile(percentile.fraction);
  return time ? Value(std::chrono::duration<double, Unit>(*time).count()) : Value();
}

FieldTable<const Pass*> pass_fields();

}  // namespace rdmakit::kv
