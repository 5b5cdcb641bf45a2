#pragma once

#include <cstdint>
#include <string_view>

#include "base/clock.hpp"

// Times and sizes as people type them. Those that return no optional throw UsageError.
namespace rdmakit {

/// Numbers with their units: "100ms", "2 min", "1h30m".
std::optional<Seconds> parse_duration(std::string_view text);

/// A local time in whole seconds stands for all of that second, since tables show no fractions.
struct TypedTime {
  WallTime first;
  WallTime last;
};
/// RFC 3339, a local "2026-01-05 02:13", the latest "02:13", "yesterday 02:13", or an age such as "2h".
TypedTime parse_typed_time(std::string_view text, WallTime now);

/// Bytes, or a number with K, M, G or T. Those count in 1024s, and kB, MB and so on in 1000s.
uint64_t parse_size(std::string_view text);

}  // namespace rdmakit
