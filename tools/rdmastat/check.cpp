#include "cli/host_options.hpp"
#include "rdmastat/commands.hpp"
#include "rdmastat/host_check.hpp"
#include "report/finding_metrics.hpp"

namespace rdmakit::rdmastat {
namespace {

constexpr const char* check_prefix = "rdma_check";

void check(const CheckSettings& settings, Output& output) {
  std::optional<CheckHistory> history;
  if (!settings.state_path.empty()) {
    history.emplace(settings.state_path, StateFile::Use::follow, settings.reading.selection, output);
    output.keep_on_failure(lasting_metrics(history->book().faults, check_prefix));
  }
  const HostCheck check(settings, history ? &*history : nullptr, Caller::timer, output);
  output.publish(check.report(check_prefix));
  // Only once the findings are out may the state forget them.
  output.finish();
  if (history) history->save();
}

}  // namespace

Command check_command(std::optional<Seconds>& every) {
  const auto settings = std::make_shared<CheckSettings>();
  return {
      "check",
      "Find what is wrong with this host's adapters; exits 1 if something is",
      check_options(*settings) +
          Options{
              text_option(
                  "--state", "FILE",
                  "Also report errors, pauses, flaps and lost adapters, and keep their faults in this file",
                  settings->state_path),
              every_option(every)},
      check_prefix,
      HostCheck::columns,
      [settings](Output& output) { check(*settings, output); }};
}

}  // namespace rdmakit::rdmastat
