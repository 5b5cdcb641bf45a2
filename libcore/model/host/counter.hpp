#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/counter_info.hpp"
#include "model/sample.hpp"

namespace rdmakit {

/// The directories that hold a port's counters. A device as a whole has only the last.
enum class CounterGroup : uint8_t { standard, extended, hardware };
inline constexpr std::array counter_groups{CounterGroup::standard, CounterGroup::extended,
                                           CounterGroup::hardware};

/// "counters", "counters_ext" or "hw_counters".
std::string_view directory_of(CounterGroup group);

std::string_view to_string(CounterUnit unit);

/// One reading, under its native name and in its native unit.
struct Counter {
  CounterGroup group = CounterGroup::standard;
  std::string name;
  uint64_t value = 0;
  bool saturated = false;             ///< Stuck at its largest value, which is only a lower bound.
  const CounterInfo* info = nullptr;  ///< Null if the catalogue does not know it.
  uint8_t wrap_bits = 0;              ///< Its width, if it starts again from 0 instead of sticking.

  Symptom symptom() const { return info != nullptr ? info->symptom : Symptom::none; }
  CounterType type() const { return info != nullptr ? info->type : CounterType::counter; }
};

using Counters = std::vector<Counter>;

/// Looks the counter up in the catalogue and judges its value. Nothing if that is how `driver` says
/// "no value".
std::optional<Counter> make_counter(std::string_view driver, CounterGroup group, std::string name,
                                    uint64_t value);

/// Whether a counter is narrow enough to stick at its largest value in practice. `info` may be null.
bool can_saturate(CounterGroup group, std::string_view name, const CounterInfo* info);

const Counter* find_counter(const Counters& counters, CounterGroup group, std::string_view name);

/// A counter's file.
struct CounterName {
  CounterGroup group = CounterGroup::standard;
  std::string name;

  auto operator<=>(const CounterName&) const = default;  // NOLINT(modernize-use-nullptr)
};
/// The counters of one port or device of this host, for comparing with an earlier reading.
using HostSample = Sample<CounterName>;

/// Those of the counters that count errors.
HostSample error_sample(const Counters& counters);

}  // namespace rdmakit
