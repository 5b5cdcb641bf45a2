#include "rdmaprobe/rank/arrival_log.hpp"

#include <algorithm>

namespace rdmakit::probe {
namespace {

/// Among the probes before that number.
uint32_t count_of_size(uint32_t number, ProbeSize size) {
  return number / 2 + (size == small_probe ? number % 2 : 0);
}

}  // namespace

void ArrivalLog::add(const Arrival& arrival) {
  constexpr size_t most_flows = 4096;
  if (flows_.size() >= most_flows && !flows_.contains(arrival.flow)) return;
  const auto [entry, is_new] = flows_.try_emplace(arrival.flow);
  auto& [known, overflows] = entry->second;
  known.id = arrival.flow;
  known.hop_limit = arrival.hop_limit;
  ++known.received[size_of_probe(arrival.number)];
  if (is_new || arrival.delay_ns < static_cast<int64_t>(known.delay_ns)) {
    known.delay_ns = static_cast<uint64_t>(arrival.delay_ns);
    known.slack_ns = static_cast<uint64_t>(arrival.slack_ns);
  }
  if (arrival.number < known.next_number) return;
  for (const ProbeSize size : {small_probe, large_probe}) {
    if (overflows != overflows_)
      known.excused[size] += count_of_size(arrival.number, size) - count_of_size(known.next_number, size);
  }
  known.next_number = arrival.number + 1;
  overflows = overflows_;
}

HeardOnAdapter ArrivalLog::account() const {
  HeardOnAdapter heard{overflows_ > 0};
  for (const auto& [id, flow] : flows_)
    heard.flows.emplace_back(flow.arrivals).rest_is_excused = flow.overflows != overflows_;
  return heard;
}

FlowTally tally_of(CountBySize sent, const Arrivals* arrivals, bool has_overflowed) {
  const Arrivals known = arrivals != nullptr ? *arrivals : Arrivals{.rest_is_excused = has_overflowed};
  FlowTally tally;
  for (const ProbeSize size : {small_probe, large_probe}) {
    const uint32_t judged =
        known.rest_is_excused ? std::min(sent[size], count_of_size(known.next_number, size)) : sent[size];
    tally.sent[size] = judged - std::min(judged, known.excused[size]);
    tally.lost[size] = tally.sent[size] - std::min(tally.sent[size], known.received[size]);
    tally.unjudged += sent[size] - tally.sent[size];
  }
  if (arrivals == nullptr) return tally;
  // No two clocks are a century apart, and sums of these must not overflow.
  constexpr int64_t longest_ns = int64_t{1} << 61;
  tally.delay_ns = std::clamp(static_cast<int64_t>(known.delay_ns), -longest_ns, longest_ns);
  tally.slack_ns = std::clamp(static_cast<int64_t>(known.slack_ns), int64_t{0}, longest_ns);
  return tally;
}

}  // namespace rdmakit::probe
