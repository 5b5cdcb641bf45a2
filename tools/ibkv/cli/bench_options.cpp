#include "ibkv/cli/bench_options.hpp"

#include "base/humanize.hpp"
#include "base/text.hpp"
#include "ibkv/cli/shared_options.hpp"

namespace rdmakit::kv {
namespace {

constexpr double longest_run_seconds = 1e8;

void add_value_sizes(std::vector<uint32_t>& sizes, std::string_view list) {
  const auto items = split(list, ',');
  if (items.empty()) throw UsageError("the list is empty");
  for (const std::string_view item : items) {
    const auto size = static_cast<uint32_t>(size_between(item, 0, largest_value));
    if (std::find(sizes.begin(), sizes.end(), size) != sizes.end())
      throw UsageError("{} is given twice; --repeat runs a size again", size);
    sizes.push_back(size);
  }
}

std::optional<uint32_t> parse_repeat(std::string_view text) {
  if (equals_ignoring_case(trim(text), "auto")) return std::nullopt;
  try {
    return static_cast<uint32_t>(integer_between(text, 1, 1000));
  } catch (const UsageError& error) {
    throw UsageError("{}, or auto", error.what());
  }
}

/// Few enough that large values still preload quickly, and fit a server's default memory.
uint64_t default_keys(const std::vector<uint32_t>& value_sizes) {
  const uint32_t largest = std::max(*std::max_element(value_sizes.begin(), value_sizes.end()), 1U);
  return std::min<uint64_t>(16 * mebibyte / largest, 10'000);
}

}  // namespace

Options BenchOptions::declare() {
  return connection_options() + workload_options() + pass_options() +
         shared_options(settings_.client.link, settings_.cpus);
}

Options BenchOptions::connection_options() {
  ClientOptions& client = settings_.client;
  return {
      argument("ADDRESS:PORT", fmt::format("Where the server listens (default port {})", default_tcp_port),
               server_),
      integer_option("--threads", "N", "Threads, each with a connection of its own (default 1)",
                     settings_.threads, 1, 4096),
      integer_option("--depth", "N",
                     "Messages that each thread sends ahead without waiting for a reply (default 16)",
                     client.depth, 1, largest_depth),
      integer_option("--batch", "N", "Operations in each message (default 8)", client.batch, 1,
                     largest_batch),
      rare(integer_option(
          "--sl", "N", "The service level, which selects a traffic priority, in both directions (default 0)",
          client.service.level, 0, 15)),
      rare(integer_option("--tclass", "N",
                          "The traffic class in both directions; on RoCE it is 4 times the DSCP (default 0)",
                          client.service.traffic_class)),
  };
}

Options BenchOptions::workload_options() {
  return {
      {"--mix", "LIST", "Weights of the operations (default set=5,get=95,del=0,probe=0)",
       [this](const std::string& text) { settings_.workload.mix = parse_mix(text); }},
      rare(integer_option("--keys", "N", "Distinct keys (default 10000, or as many as make 16M of values)",
                          keys_, 1, uint64_t{1} << 40)),
      rare(choice_option("--distribution", "NAME", "How keys are picked (default uniform)", distribution_,
                         {{"uniform", Distribution::uniform},
                          {"zipfian", Distribution::zipfian},
                          {"sequential", Distribution::sequential},
                          {"trace", Distribution::trace}})),
      rare(
          real_option("--skew", "X",
                      "The zipfian exponent; a higher one puts more of the load on a few keys (default 0.99)",
                      skew_, 0, 10)),
      rare(text_option(
          "--trace", "FILE",
          "Replay a file of KEY or OPERATION KEY lines, or a CSV with a key column; - is standard input",
          trace_path_)),
      {"--value-size", "LIST", "Bytes in a value, or several sizes to run in turn, such as 0,4K (default 32)",
       [this](const std::string& text) { add_value_sizes(value_sizes_, text); }},
      rare(integer_option("--seed", "N", "The seed for the random choice of keys and operations (default 1)",
                          settings_.workload.seed)),
  };
}

Options BenchOptions::pass_options() {
  return {
      rare(integer_option(
          "--ops", "N", "Operations in a pass, over all threads (default for a trace: its length)", ops_, 1)),
      seconds_option("--duration", "The length of a pass, such as 30 or 2m (default 5)",
                     settings_.limit.duration, 0.001, longest_run_seconds),
      {"--repeat", "N|auto",
       "Passes for each value size; auto goes on until three agree within 5% (default 1)",
       [this](const std::string& text) { settings_.repeat = parse_repeat(text); }},
      rare(Option{"--no-preload", "", "Do not store every key before the measurement",
                  [this](const std::string&) { settings_.preload = false; }}),
      rare(seconds_option("--warmup", "Run this long before each value size is measured (default 0)",
                          settings_.warmup, 0, longest_run_seconds)),
      real_option("--min-ops-per-second", "RATE", "Fail if any pass is slower than this",
                  settings_.standards.least_ops_per_second, 0, 1e15),
      flag_option("--fail-on-counters", "Fail if a counter that signals a fault rises on the local port",
                  settings_.standards.quiet_counters),
      rare(text_option("--sysroot", "DIR", "Read the port's counters from DIR/sys", settings_.sysroot)),
  };
}

BenchSettings BenchOptions::settings(const Warn& warn) const {
  BenchSettings settings = settings_;
  settings.client.server = parse_endpoint(server_, default_tcp_port);
  if (!value_sizes_.empty()) settings.value_sizes = value_sizes_;
  if (const uint64_t window = settings.message_size() * settings.client.depth; window > largest_window) {
    throw UsageError("--depth, --batch and --value-size put {} in flight per thread; the limit is 1 GiB",
                     human_bytes(static_cast<double>(window)));
  }
  const TransportOptions& link = settings.client.link;
  if (settings.standards.quiet_counters && link.transport == Transport::tcp && link.route.device.empty())
    throw UsageError("over TCP, --fail-on-counters needs -d to name the port");
  settle_keys(settings, warn);
  settle_limit(settings);
  return settings;
}

void BenchOptions::settle_keys(BenchSettings& settings, const Warn& warn) const {
  Workload& workload = settings.workload;
  const bool traced = !trace_path_.empty();
  workload.distribution = distribution_.value_or(traced ? Distribution::trace : Distribution::uniform);
  if (skew_ && workload.distribution != Distribution::zipfian)
    throw UsageError("--skew needs --distribution zipfian");
  workload.skew = skew_.value_or(workload.skew);
  if (!traced) {
    if (workload.distribution == Distribution::trace)
      throw UsageError("--distribution trace needs --trace FILE");
    workload.keys = keys_.value_or(default_keys(settings.value_sizes));
    return;
  }
  if (keys_ || workload.distribution != Distribution::trace)
    throw UsageError("--trace decides the keys, so leave out --keys and --distribution");
  workload.trace =
      std::make_shared<Trace>(parse_trace(read_text_file(trace_path_, largest_trace_file), warn));
  workload.keys = sets_of_distinct_keys(*workload.trace).size();
}

void BenchOptions::settle_limit(BenchSettings& settings) const {
  if (ops_ && settings.limit.duration) throw UsageError("give --ops or --duration, not both");
  if (settings.limit.duration) return;
  if (ops_) {
    settings.limit.ops = *ops_;
  } else if (settings.workload.trace) {
    settings.limit.ops = settings.workload.trace->size();
  } else {
    settings.limit.duration = Seconds(5);
  }
}

}  // namespace rdmakit::kv
