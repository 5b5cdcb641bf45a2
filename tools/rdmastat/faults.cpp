#include <memory>

#include "analysis/host/baseline.hpp"
#include "base/text.hpp"
#include "check/acknowledge.hpp"
#include "check/close_by_hand.hpp"
#include "rdmastat/commands.hpp"
#include "report/faults_report.hpp"
#include "store/host/baseline_file.hpp"
#include "store/state_file.hpp"

namespace rdmakit::rdmastat {
namespace {

constexpr const char* faults_prefix = "rdma_faults";

struct FaultsSettings {
  std::string state_path;
  bool all = false;
  std::string close;
  std::string reason;
};

void faults(const FaultsSettings& settings, Output& output) {
  require_reason(settings.close, settings.reason);
  if (settings.all && !settings.close.empty()) throw UsageError("--close does not go with --all");
  const std::string path =
      settings.state_path.empty() ? fmt::format("/{}", usual_host_state) : settings.state_path;
  const StateFile file(path, baseline_kind, baseline_version, data_file_limit,
                       settings.close.empty() ? StateFile::Use::look : StateFile::Use::amend,
                       baseline_patience);
  HostState state;
  file.load([&](const InputFile& text) { state = parse_host_state(text); }, {});
  if (!settings.close.empty()) {
    const Faults closed = close_by_hand(
        state.book, settings.close, settings.reason, WallClock::now(), [](const std::string& name) {
          return [lower = to_lower(name)](const Place& place) { return names_place(lower, place); };
        });
    for (const Fault& fault : closed) forget_use(state.baseline, fault.places());
    file.save([&](JsonWriter& json) { write_host_state(json, state.baseline, state.book); });
    return output.publish(closing_report(closed, faults_prefix));
  }
  const WallTime last = state.baseline.time;
  Report report =
      faults_report(state.book.faults, {fmt::format("The last check is from {}.", to_local_text(last)),
                                        faults_prefix, settings.all, output.options().table.verbose});
  report.time = last;
  if (!state.book.timeline.last) report.problems.push_back(no_faults_kept(path));
  // Whoever names no file asks about the present.
  if (const auto staleness =
          settings.state_path.empty() ? staleness_of(path, last, WallClock::now()) : std::nullopt)
    report.problems.push_back({*staleness});
  output.publish(report);
}

}  // namespace

Command faults_command() {
  const auto settings = std::make_shared<FaultsSettings>();
  return {
      "faults",
      "What check --state has found and is not yet repaired, and since when",
      {text_option("--state", "FILE",
                   fmt::format("The file of gate or check --state (default /{})", usual_host_state),
                   settings->state_path),
       flag_option("--all", "Also list the latest faults that are closed", settings->all),
       text_option(
           "--close", "DEVICE",
           "Close the faults with these ids or at these devices or ports, and expect a lost one no more",
           settings->close),
       text_option("--reason", "TEXT", "With --close: why, for those who read it later", settings->reason)},
      faults_prefix,
      fault_columns,
      [settings](Output& output) { faults(*settings, output); }};
}

}  // namespace rdmakit::rdmastat
