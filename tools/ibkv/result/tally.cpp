#include "ibkv/result/tally.hpp"

namespace rdmakit::kv {

void Tally::add_corruption(uint64_t operations, std::string_view evidence) {
  corrupt += operations;
  if (first_corruption.empty()) first_corruption = evidence;
}

Tally& Tally::operator+=(const Tally& other) {
  for (size_t i = 0; i < by_verb.size(); ++i) by_verb[i] += other.by_verb[i];
  hits += other.hits;
  misses += other.misses;
  errors += other.errors;
  add_corruption(other.corrupt, other.first_corruption);
  messages += other.messages;
  tx_bytes += other.tx_bytes;
  rx_bytes += other.rx_bytes;
  round_trips += other.round_trips;
  return *this;
}

}  // namespace rdmakit::kv
