#pragma once

#include <memory>

#include "ibkv/workload/mix.hpp"
#include "ibkv/workload/trace.hpp"
#include "ibkv/workload/zipf.hpp"

namespace rdmakit::kv {

enum class Distribution { uniform, zipfian, sequential, trace };
std::string_view to_string(Distribution distribution);

struct Workload {
  Mix mix{5, 95, 0, 0};
  Distribution distribution = Distribution::uniform;
  uint64_t keys = 1;  ///< Keys run from 0 to this, less one. With a trace, it counts the distinct ones.
  double skew = 0.99;
  std::shared_ptr<const Trace> trace;
  uint32_t value_size = 0;
  uint64_t seed = 1;
};

/// A set of each of the trace's keys, once.
Trace sets_of_distinct_keys(const Trace& trace);
/// The workload whose first `keys` operations store every key that `workload` can use.
Workload preload_for(Workload workload);

/// One thread's place among those that share a workload.
struct Share {
  size_t index = 0;
  size_t count = 1;

  uint64_t of(uint64_t total) const { return total / count + (index < total % count ? 1 : 0); }
};

/// One thread's operations, without end. Threads take sequential keys and a trace's lines in turn.
class OperationStream {
 public:
  OperationStream(const Workload& workload, Share share);

  Operation next();

 private:
  TraceStep next_step();
  uint64_t next_position(uint64_t length);
  Verb draw_verb();

  Workload workload_;
  uint64_t total_weight_;
  Random random_;
  Zipf zipf_;
  uint64_t position_;
  uint64_t stride_;
};

}  // namespace rdmakit::kv
