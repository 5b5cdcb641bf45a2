#include <filesystem>

#include "rdmastat/commands.hpp"
#include "rdmastat/host_check.hpp"
#include "report/gate_report.hpp"

namespace rdmakit::rdmastat {
namespace {

constexpr const char* gate_prefix = "rdma_gate";

void gate(const CheckSettings& settings, Output& output) {
  std::string path = settings.state_path;
  if (path.empty()) {
    const Sysroot sysroot(settings.reading.sysroot);
    sysroot.require_sysfs();
    path = sysroot.locate(usual_host_state);
    std::error_code shows_below;
    std::filesystem::create_directories(std::filesystem::path(path).parent_path(), shows_below);
  }
  // A full disk or a run that hangs says nothing of the adapters, so the gate does with what it can read.
  const auto warn = [&](const Failure& failure) {
    output.warn(fmt::format("{}; this check is not remembered", failure.what()));
  };
  std::optional<CheckHistory> history;
  bool may_save = true;
  try {
    history.emplace(path, StateFile::Use::follow, settings.reading.selection, output);
  } catch (const Failure& failure) {
    warn(failure);
    may_save = false;
    history.emplace(path, StateFile::Use::peek, settings.reading.selection, output);
  }
  const HostCheck check(settings, &*history, Caller::gate, output);
  output.publish(as_gate(check.report(gate_prefix, gate_fields()), check.findings(), check.has_devices()));
  output.finish();
  try {
    if (may_save && history->is_worth_saving()) history->save();
  } catch (const Failure& failure) {
    warn(failure);
  }
}

std::vector<ColumnSpec> gate_columns() {
  std::vector<ColumnSpec> columns = HostCheck::columns();
  std::ranges::copy(column_specs(gate_fields()), std::back_inserter(columns));
  return columns;
}

}  // namespace

Command gate_command() {
  const auto settings = std::make_shared<CheckSettings>();
  return {"gate",
          "Decide whether this host should take a job; exits 1 with the reason if not",
          check_options(*settings) +
              Options{text_option(
                  "--state", "FILE",
                  fmt::format("Where counters and faults are kept (default /{}, as for the timer)",
                              usual_host_state),
                  settings->state_path)},
          gate_prefix,
          gate_columns,
          [settings](Output& output) { gate(*settings, output); }};
}

}  // namespace rdmakit::rdmastat
