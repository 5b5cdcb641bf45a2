#include <unistd.h>

#include <future>

#include "analysis/fabric/comparable.hpp"
#include "analysis/fabric/events.hpp"
#include "analysis/fabric/looking_back.hpp"
#include "analysis/fabric/totals.hpp"
#include "cli/fabric/sources.hpp"
#include "ibfabricerr/judge.hpp"
#include "ibfabricerr/sweeps.hpp"
#include "report/fabric/check_report.hpp"
#include "report/fabric/nodes_report.hpp"
#include "report/fabric/phy_report.hpp"
#include "report/fabric/sweep_report.hpp"
#include "store/fabric/state.hpp"
#include "store/history/event_rows.hpp"
#include "store/state_file.hpp"

namespace rdmakit::ibfabricerr {
namespace {

/// A file for node_exporter. Unless it is written, it ends up saying that the run failed.
class Textfile {
 public:
  Textfile(const std::string& directory, std::string_view name, std::string_view prefix) {
    if (directory.empty()) return;
    output_.emplace("ibfabricerr", std::string(prefix),
                    OutputOptions{Format::prometheus, fmt::format("{}/{}", directory, name)});
  }
  Textfile(const Textfile&) = delete;
  Textfile& operator=(const Textfile&) = delete;
  ~Textfile() {
    if (output_) output_->publish_failure();
  }

  explicit operator bool() const { return output_.has_value(); }
  void stage(const Report& report) {
    if (output_) output_->stage_metrics(report);
  }
  void publish() {
    if (output_) output_->finish();
    output_.reset();
  }

 private:
  std::optional<Output> output_;
};

/// What the next sweep builds on.
struct Footing {
  std::optional<History::Entry> entry;
  Sweep sweep;
  std::optional<FabricState> state;
};

Footing footing_in(History& history, const Settings& settings, const Output& output) {
  const Warn warn = [&](const std::string& text) { output.warn(text); };
  Footing footing;
  if (const auto latest = history.latest()) {
    try {
      footing = {latest, history.sweep_of(*latest), history.state_after(*latest)};
    } catch (const UsageError& error) {
      warn(fmt::format("{}; totals start afresh", error.what()));
    }
  } else if (::access(settings.state_to_import.c_str(), F_OK) == 0) {
    StateFile(settings.state_to_import, fabric_state_kind, fabric_state_version, fabric_state_limit)
        .load([&](const InputFile& file) { footing.state = parse_fabric_state(file); }, warn);
  }
  return footing;
}

/// The longer ago a sweep was, the likelier it is that a clear has hidden a link-down since.
bool can_spare_discovery(const Footing& footing) {
  constexpr std::chrono::hours oldest{1};
  return footing.entry && footing.entry->origin == SweepOrigin::live && footing.sweep.whole &&
         !footing.sweep.cabling_is_cached && WallClock::now() - footing.entry->time < oldest;
}

/// A history holds the whole fabric. A selection narrows only what is reported.
Sweep read_whole_fabric(const Footing& footing, Plan plan, const Settings& settings, const Output& output) {
  plan.all_routes = plan.needs_routes();
  plan.ports = {};
  if (!settings.rediscover && can_spare_discovery(footing)) {
    plan.earlier = &footing.sweep;
    plan.turn = static_cast<uint64_t>(footing.entry.value_or(History::Entry()).id);
  }
  Sweep sweep = read_what_is_possible(*open_source(settings.from_file, settings.fabric, output), plan);
  if (!sweep.time)
    throw UsageError("{} does not say when it was taken; a history needs a snapshot that does",
                     settings.from_file);
  if (sweep.totals) throw UsageError("a history needs raw counters, and {} holds totals", settings.from_file);
  sweep.set_time(std::chrono::floor<std::chrono::milliseconds>(*sweep.time));
  return sweep;
}

std::vector<Event> events_since(const Footing& footing, const Sweep& sweep, const History& history) {
  if (!footing.state) return {};
  std::optional<std::map<PortKey, EventEnd>> former_peers;
  return find_events(sweep, footing.state->last, footing.sweep.managers, [&](PortKey port) {
    if (!former_peers) former_peers = select_former_peers(history.database());
    return former_peers->contains(port) ? std::optional(former_peers->at(port)) : std::nullopt;
  });
}

}  // namespace

void record(const Settings& settings, Output& output) {
  if (settings.history.empty()) throw UsageError("record needs --history FILE");
  Textfile findings_file(settings.textfile_directory, "rdmakit-fabric-check.prom", fabric_check_prefix);
  Textfile counters_file(settings.textfile_directory, "rdmakit-fabric.prom", sweep_prefix);
  const std::string phy_directory = settings.phy ? settings.textfile_directory : "";
  Textfile phy_file(phy_directory, "rdmakit-fabric-phy.prom", phy_metric_prefix);
  Textfile nodes_file(phy_directory, "rdmakit-fabric-nodes.prom", nodes_metric_prefix);
  const bool is_live = settings.from_file.empty();
  const Judge judge(settings, is_live, output);
  History history(settings.history, Database::Access::write);
  Footing footing = footing_in(history, settings, output);
  Sweep sweep = read_whole_fabric(footing, judge.plan(), settings, output);

  const FabricState nothing;
  const FabricState& before = footing.state ? *footing.state : nothing;
  require_own_state(before.last, footing.entry ? settings.history : settings.state_to_import, sweep);
  // Its lower counters would look like a clear of the whole fabric, and be counted twice.
  const bool precedes_live =
      footing.entry && footing.entry->origin == SweepOrigin::live && sweep.time < footing.entry->time;
  const bool is_old = !is_live && (precedes_live || is_backfill(sweep, before.last));
  // The fabric has answered, so what is left is work for the processor, and its parts can run side by side.
  auto finding_events = std::async(std::launch::async, [&] {
    return is_old ? std::vector<Event>() : events_since(footing, sweep, history);
  });
  const FabricState state = is_old ? before : advance_state(before, sweep);
  auto staging_counters =
      std::async(std::launch::async, [&, totals = counters_file ? sweep : Sweep()]() mutable {
        if (!counters_file) return;
        totals = as_planned(std::move(totals), judge.plan());
        apply_totals(totals, state);
        suppress_counters(totals, settings.suppressed);
        counters_file.stage(sweep_report(totals, judge.thresholds()));
      });
  const std::vector<Event> happened = finding_events.get();
  footing.sweep = {};
  const auto host = std::exchange(sweep.host, sweep.host.value_or(this_host()));
  const SweepOrigin origin = is_live ? SweepOrigin::live : is_old ? SweepOrigin::backfill : SweepOrigin::file;
  const Judge::Recorded recorded{history, history.add(sweep, state, origin, happened, settings.history_size)};
  sweep.host = host;

  sweep = as_planned(std::move(sweep), judge.plan());
  std::optional<Sweep> baseline;
  if (footing.state && !is_old) baseline = as_planned(std::move(footing.state->last), judge.plan());
  const Judge::Verdict verdict = [&] {
    try {
      return judge.judge(sweep, baseline, &recorded);
    } catch (const Error&) {
      history.commit();  // A selection that matches nothing must not cost the history a sweep.
      throw;
    }
  }();
  const bool verbose = output.options().table.verbose;
  Report report = fabric_check_report(verdict.check, verdict.findings, verbose, record_prefix);
  // A timer's log should hold only what needs attention.
  if (findings_file && !report.failed_check && !verbose) report.prose = [](Page&) {};
  // Findings are out before the history forgets them, and a total is safe before it is out.
  if (findings_file) findings_file.stage(fabric_check_report(verdict.check, verdict.findings));
  findings_file.publish();
  output.publish(report);
  history.commit();
  staging_counters.get();
  counters_file.publish();
  if (phy_file) phy_file.stage(phy_report(sweep));
  phy_file.publish();
  if (nodes_file) nodes_file.stage(nodes_report(sweep));
  nodes_file.publish();
}

}  // namespace rdmakit::ibfabricerr
