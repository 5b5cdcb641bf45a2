#pragma once

#include <array>
#include <numeric>
#include <string>

#include "ibkv/result/histogram.hpp"
#include "ibkv/wire/message.hpp"

namespace rdmakit::kv {

/// What came of the requests that were answered. One that was sent and never answered counts nowhere.
struct Tally {
  std::array<uint64_t, verb_names.size()> by_verb{};
  uint64_t hits = 0;  ///< Hits and misses are of gets, deletes and probes.
  uint64_t misses = 0;
  uint64_t errors = 0;
  uint64_t corrupt = 0;
  uint64_t messages = 0;  ///< Requests and replies.
  uint64_t tx_bytes = 0;
  uint64_t rx_bytes = 0;
  Histogram round_trips;
  std::string first_corruption;

  uint64_t ops() const { return std::accumulate(by_verb.begin(), by_verb.end(), uint64_t{0}); }
  void add_corruption(uint64_t operations, std::string_view evidence);
  Tally& operator+=(const Tally& other);
};

}  // namespace rdmakit::kv
