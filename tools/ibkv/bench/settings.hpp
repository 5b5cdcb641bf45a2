#pragma once

#include "ibkv/bench/client.hpp"
#include "ibkv/result/verdict.hpp"
#include "ibkv/system/cpus.hpp"

namespace rdmakit::kv {

/// Everything that a run is asked to do, with no default left open.
struct BenchSettings {
  ClientOptions client;
  uint32_t threads = 1;
  CpuList cpus;
  Workload workload;
  std::vector<uint32_t> value_sizes{32};
  bool preload = true;
  Seconds warmup{0};
  Limit limit;
  std::optional<uint32_t> repeat = 1;  ///< Nothing for "until throughput settles".
  Standards standards;
  std::string sysroot;

  /// Buffers are registered once, so they suit the largest value.
  uint64_t message_size() const {
    return message_size_for(client.batch, *std::max_element(value_sizes.begin(), value_sizes.end()));
  }
};

}  // namespace rdmakit::kv
