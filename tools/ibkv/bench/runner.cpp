#include "ibkv/bench/runner.hpp"

#include "base/humanize.hpp"
#include "base/stop_signals.hpp"
#include "cli/terminal.hpp"
#include "ibkv/bench/port_watch.hpp"
#include "ibkv/bench/team.hpp"

namespace rdmakit::kv {
namespace {

constexpr size_t most_passes_to_settle = 20;

std::string progress_text(const Pass& pass, const Limit& limit, uint64_t ops, Seconds elapsed) {
  const double done =
      limit.duration ? elapsed / *limit.duration : static_cast<double>(ops) / static_cast<double>(limit.ops);
  return fmt::format("{}-byte values, {}: {:.0f}%, {} operations, {}/s", pass.value_size,
                     pass.phase == Phase::measured ? fmt::format("pass {}", pass.number)
                                                   : std::string(to_string(pass.phase)),
                     100 * std::min(done, 1.0), human_count(static_cast<double>(ops)),
                     human_count(static_cast<double>(ops) / elapsed.count()));
}

/// Takes a team through the settings's passes. Its functions return false once the run is over.
class Runner {
 public:
  Runner(const BenchSettings& settings, Team& team, BenchResult& result)
      : settings_(settings), team_(team), result_(result) {}

  bool run_value_size(uint32_t value_size) {
    Workload workload = settings_.workload;
    workload.value_size = value_size;
    if (settings_.preload && !run_pass(Phase::preload, 1, preload_for(workload), {.ops = workload.keys}))
      return false;
    if (settings_.warmup.count() > 0 && !run_pass(Phase::warmup, 1, workload, {.duration = settings_.warmup}))
      return false;

    for (size_t number = 1; number <= settings_.repeat.value_or(most_passes_to_settle); ++number) {
      if (!run_pass(Phase::measured, number, workload, settings_.limit)) return false;
      if (settings_.repeat) continue;
      const bool settled = has_settled(std::span(result_.passes).last(number));
      result_.passes.back().settled = settled;
      if (settled) return true;
    }
    if (!settings_.repeat) {
      result_.notes.push_back(fmt::format("throughput with {}-byte values did not settle in {} passes",
                                          value_size, most_passes_to_settle));
    }
    return true;
  }

 private:
  bool run_pass(Phase phase, size_t number, const Workload& workload, const Limit& limit) {
    if (interrupted()) return false;
    Pass pass{phase, workload.value_size, number};
    const SteadyTime start = SteadyClock::now();
    Leg leg = team_.run(workload, limit, [&](uint64_t ops) {
      if (progress_.due()) progress_.show(progress_text(pass, limit, ops, SteadyClock::now() - start));
      return !interrupted();
    });
    if (!leg.failure.empty()) {
      const std::string server = to_string(settings_.client.server);
      result_.problems.push_back(
          {fmt::format("lost the server at {}: {}", server, leg.failure), {{"server", server}}});
      result_.connection_failed = true;
    }
    pass.time = leg.end - leg.start;
    pass.tally = std::move(leg.tally);
    const bool going_on = !interrupted_ && !result_.connection_failed;
    pass.complete = going_on;
    (phase == Phase::measured ? result_.passes : result_.preparation).push_back(std::move(pass));
    return going_on;
  }

  bool interrupted() {
    if (!interrupted_ && signals_.requested()) {
      interrupted_ = true;
      result_.problems.push_back({"a signal ended the run early"});
    }
    return interrupted_;
  }

  const BenchSettings& settings_;
  Team& team_;
  BenchResult& result_;
  StopSignals signals_;
  ProgressLine progress_;
  bool interrupted_ = false;
};

/// TCP has no port of its own, but may run over one that the user names.
std::optional<PortWatch> watch_port(const BenchSettings& settings, const std::optional<RdmaPath>& path) {
  if (path) return PortWatch(settings.sysroot, path->route.device, path->route.port);
  const RouteOptions& named = settings.client.link.route;
  if (named.device.empty()) return std::nullopt;
  return PortWatch(settings.sysroot, named.device, named.port);
}

}  // namespace

BenchResult run_bench(const BenchSettings& settings) {
  require_usable(settings.cpus);
  Team team(settings.client, {settings.client.depth, static_cast<uint32_t>(settings.message_size())},
            settings.threads, settings.cpus);
  BenchResult result{.path = team.path()};
  const auto port = watch_port(settings, result.path);
  Runner runner(settings, team, result);
  for (const uint32_t value_size : settings.value_sizes) {
    if (!runner.run_value_size(value_size)) break;
  }
  if (port) port->finish(result);
  return result;
}

}  // namespace rdmakit::kv
