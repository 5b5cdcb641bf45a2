#include <algorithm>
#include <set>

#include "analysis/host/health.hpp"
#include "analysis/host/history.hpp"
#include "base/humanize.hpp"
#include "base/text.hpp"
#include "model/host/catalogue.hpp"
#include "rdmastat/commands.hpp"
#include "report/findings.hpp"
#include "source/host/netlink_counters.hpp"
#include "store/host/baseline_file.hpp"
#include "store/state_file.hpp"

namespace rdmakit::rdmastat {
namespace {

/// What --state adds to a check. Ports outside the selection are neither judged nor forgotten.
class CheckHistory {
 public:
  CheckHistory(const Settings& settings, const Output& output)
      : file_(settings.state_path, baseline_kind, baseline_version) {
    has_before_ = file_.load([&](const InputFile& saved) { before_ = parse_baseline(saved); },
                             [&](const std::string& text) { output.warn(text); });
    set_aside_unselected(settings.selection);
  }

  std::vector<Finding> judge(const HostSnapshot& host) {
    now_ = baseline_of(host);
    return judge_history(before_, now_);
  }

  /// The time over which counters were compared, if they were.
  std::optional<Seconds> period() const {
    if (!has_before_ || rebooted_between(before_, now_)) return std::nullopt;
    return std::max<Seconds>(now_.time - before_.time, Seconds::zero());
  }

  std::string scope() const {
    if (const auto compared = period())
      return fmt::format(", and errors in the last {}.", human_duration(*compared));
    return has_before_ ? ". The host has rebooted, so errors count from now on."
                       : ". Errors count from now on.";
  }

  void save() {
    carry_over_unread(before_, now_);
    if (!rebooted_between(before_, now_))
      now_.entries.insert(now_.entries.end(), unselected_.begin(), unselected_.end());
    file_.save([&](JsonWriter& json) { write_baseline(json, now_); });
  }

 private:
  void set_aside_unselected(const PortSelection& selection) {
    auto& entries = before_.entries;
    std::set<std::string> devices;
    for (const BaselineEntry& entry : entries) {
      if (entry.port && selection.selects(entry.device, *entry.port)) devices.insert(entry.device);
    }
    const auto rest = std::stable_partition(entries.begin(), entries.end(), [&](const BaselineEntry& entry) {
      return entry.port ? selection.selects(entry.device, *entry.port) : devices.contains(entry.device);
    });
    unselected_.assign(rest, entries.end());
    entries.erase(rest, entries.end());
  }

  StateFile file_;
  bool has_before_ = false;
  HostBaseline before_;
  HostBaseline now_;
  std::vector<BaselineEntry> unselected_;
};

/// Only the counters that can saturate, and with history those that count errors.
HostReadPlan check_plan(const Settings& settings, bool history) {
  const auto wanted = [&settings, history](CounterGroup group, const std::string& name) {
    const CounterInfo* info = describe_counter(group, name);
    const bool matters =
        can_saturate(group, name, info) || (history && info != nullptr && is_error(info->symptom));
    return matters && settings.selects_counter(group, name);
  };
  return {.inventory = true, .history = history, .counters = wanted, .timeout = settings.timeout};
}

HostExpectations expectations_of(const Settings& settings, const DeviceList& list) {
  HostExpectations expected{settings.expected_ports, settings.expected_gbps, {}, list.unmatched};
  if (expected.gbps && !expected.ports) expected.ports = 1;  // A host without ports has no rate at all.
  for (const HostDevice& device : list.devices) {
    if (settings.selection.names(device.name)) expected.named_devices.insert(device.name);
  }
  return expected;
}

void check(const Settings& settings, Output& output) {
  const Sysroot sysroot(settings.sysroot);
  std::optional<CheckHistory> history;
  if (!settings.state_path.empty()) history.emplace(settings, output);
  DeviceList list = list_devices(sysroot, settings.selection);
  const HostExpectations expected = expectations_of(settings, list);
  const HostSnapshot host = read_host(sysroot, std::move(list), check_plan(settings, history.has_value()));

  std::vector<Finding> findings = judge_host(host, expected);
  if (history) {
    const std::vector<Finding> changes = history->judge(host);
    findings.insert(findings.end(), changes.begin(), changes.end());
  }
  rank_findings(findings);

  const size_t ports = all_ports(host).size();
  const auto period = history ? history->period() : std::nullopt;
  const std::string scope =
      fmt::format("Checked {} of {}{}", counted(ports, "port"), counted(host.devices.size(), "device"),
                  history ? history->scope() : ".");
  Report report = findings_report(
      findings, {scope,
                 "rdma_check",
                 {{"ports_checked", ports}, {"seconds", period ? Value(period->count()) : Value()}}});
  report.problems = host.problems;
  report.host = host.host;
  report.time = host.time;
  // A probe in a container must be able to pass, so what it cannot see there is only remarked on.
  Problems unseen;
  explain_netlink_counters(host.devices, report.notes, unseen);
  for (const Problem& problem : unseen) report.notes.push_back(problem.error);
  output.publish(report);
  // Only once the findings are out may the state forget them.
  output.finish();
  if (history) history->save();
}

}  // namespace

Command check_command(Settings& settings) {
  constexpr double fastest_gbps = 100'000;
  return {
      "check",
      "A health check for prologs and probes; exits 1 if something is wrong",
      reading_options(settings) +
          Options{counters_option(settings),
                  integer_option("--expect-ports", "N", "Fail unless at least this many ports are active",
                                 settings.expected_ports),
                  real_option("--expect-rate", "GBPS", "Fail if an active port is slower than this",
                              settings.expected_gbps, 0, fastest_gbps),
                  text_option("--state", "FILE",
                              "Also report errors, flaps and lost adapters since the last run with this file",
                              settings.state_path)},
      "rdma_check",
      finding_columns,
      [&](Output& output) { check(settings, output); }};
}

}  // namespace rdmakit::rdmastat
