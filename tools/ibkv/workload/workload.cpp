#include "ibkv/workload/workload.hpp"

#include <algorithm>
#include <numeric>

namespace rdmakit::kv {

std::string_view to_string(Distribution distribution) {
  constexpr std::array<std::string_view, 4> names{"uniform", "zipfian", "sequential", "trace"};
  return names.at(static_cast<size_t>(distribution));
}

Trace sets_of_distinct_keys(const Trace& trace) {
  Trace sets = trace;
  for (TraceStep& step : sets) step.verb = Verb::set;
  std::sort(sets.begin(), sets.end(), [](const TraceStep& a, const TraceStep& b) { return a.key < b.key; });
  sets.erase(std::unique(sets.begin(), sets.end()), sets.end());
  return sets;
}

Workload preload_for(Workload workload) {
  workload.mix = {1, 0, 0, 0};
  if (workload.distribution == Distribution::trace) {
    workload.trace = std::make_shared<Trace>(sets_of_distinct_keys(*workload.trace));
  } else {
    workload.distribution = Distribution::sequential;
  }
  return workload;
}

OperationStream::OperationStream(const Workload& workload, Share share)
    : workload_(workload),
      total_weight_(std::accumulate(workload.mix.begin(), workload.mix.end(), uint64_t{0})),
      random_(scramble(scramble(workload.seed) + share.index)),
      zipf_(workload.keys, workload.skew),
      position_(share.index),
      stride_(share.count) {}

Operation OperationStream::next() {
  const TraceStep step = next_step();
  const Verb verb = step.verb ? *step.verb : draw_verb();
  return {verb, step.key, verb == Verb::set || verb == Verb::get ? workload_.value_size : 0};
}

TraceStep OperationStream::next_step() {
  switch (workload_.distribution) {
    case Distribution::uniform:
      return {random_.below(workload_.keys)};
    case Distribution::zipfian:
      return {zipf_.draw(random_)};
    case Distribution::sequential:
      return {next_position(workload_.keys)};
    case Distribution::trace:
      break;
  }
  return (*workload_.trace)[next_position(workload_.trace->size())];
}

uint64_t OperationStream::next_position(uint64_t length) {
  const uint64_t position = position_ % length;
  position_ = position + stride_;
  return position;
}

Verb OperationStream::draw_verb() {
  size_t verb = 0;
  for (uint64_t lot = random_.below(total_weight_); lot >= workload_.mix[verb]; ++verb)
    lot -= workload_.mix[verb];
  return static_cast<Verb>(verb);
}

}  // namespace rdmakit::kv
