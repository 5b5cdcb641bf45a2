#pragma once

#include <optional>
#include <vector>

#include "base/input_file.hpp"
#include "base/warn.hpp"
#include "ibkv/wire/message.hpp"

namespace rdmakit::kv {

constexpr size_t largest_trace_file = 64 * mebibyte;
constexpr size_t longest_trace = 4'000'000;

struct TraceStep {
  uint64_t key = 0;
  std::optional<Verb> verb;  ///< Drawn from the mix if the trace does not say.

  bool operator==(const TraceStep&) const = default;
};

using Trace = std::vector<TraceStep>;

/// Reads lines of "KEY" or "OPERATION KEY", or a table with a column named key. The result is not empty.
/// Throws UsageError.
Trace parse_trace(const InputFile& file, const Warn& warn);

}  // namespace rdmakit::kv
