#include <algorithm>
#include <set>

#include "analysis/host/baseline.hpp"
#include "base/humanize.hpp"
#include "base/text.hpp"
#include "cli/host_options.hpp"
#include "model/host/catalogue.hpp"
#include "rdmastat/commands.hpp"
#include "report/findings.hpp"
#include "rules/host/check.hpp"
#include "source/host/netlink_counters.hpp"
#include "source/host/pci.hpp"
#include "source/settings/acknowledgements.hpp"
#include "store/host/baseline_file.hpp"
#include "store/state_file.hpp"

namespace rdmakit::rdmastat {
namespace {

struct CheckSettings {
  ReadOptions reading;
  HostExpectations expected;
  std::string state_path;
  std::string acknowledged_path;
};

/// What --state adds to a check. Ports outside the selection are neither judged nor forgotten.
class CheckHistory {
 public:
  CheckHistory(const CheckSettings& settings, const Output& output)
      : file_(settings.state_path, baseline_kind, baseline_version) {
    has_before_ = file_.load([&](const InputFile& saved) { before_ = parse_baseline(saved); },
                             [&](const std::string& text) { output.warn(text); });
    set_aside_unselected(settings.reading.selection);
  }

  const HostBaseline& before() const { return before_; }
  void note(const HostSnapshot& host) { now_ = baseline_of(host); }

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
    for (BaselineEntry& entry : unselected_) entry.links = without_pauses(entry.links);
    entries.erase(rest, entries.end());
  }

  StateFile file_;
  bool has_before_ = false;
  HostBaseline before_;
  HostBaseline now_;
  std::vector<BaselineEntry> unselected_;
};

/// Only the counters that can saturate, and with history those that count errors.
HostReadPlan check_plan(const ReadOptions& reading, bool history) {
  const auto wanted = [&reading, history](CounterGroup group, const std::string& name) {
    const CounterInfo* info = describe_counter(group, name);
    const bool matters =
        can_saturate(group, name, info) || (history && info != nullptr && is_error(info->symptom));
    return matters && reading.selects_counter(group, name);
  };
  return {.inventory = true,
          .surroundings = true,
          .history = history,
          .counters = wanted,
          .data_counters_only = true,
          .ethernet = reading.ethernet_plan(
              [history](const std::string& name) { return history && find_native_counter(name) != nullptr; }),
          .timeout = reading.timeout};
}

HostExpectations expectations_of(const CheckSettings& settings, const DeviceList& list) {
  HostExpectations expected = settings.expected;
  expected.absent = list.unmatched;
  for (const HostDevice& device : list.devices) {
    if (settings.reading.selection.names(device.name)) expected.named_devices.insert(device.name);
  }
  return expected;
}

/// Adapters without a device have no name to be selected by, but --exclude takes their PCI address.
std::vector<BareAdapter> selected_bare_adapters(const Sysroot& sysroot, const PortSelection& selection) {
  if (!selection.include.empty()) return {};
  std::vector<BareAdapter> adapters = find_bare_adapters(sysroot);
  std::erase_if(adapters,
                [&](const BareAdapter& adapter) { return !selection.selects(adapter.pci_address, 1); });
  return adapters;
}

FindingsContext context_of(const HostSnapshot& host, const std::optional<CheckHistory>& history) {
  const auto all = all_ports(host);
  const auto ports = static_cast<size_t>(std::count_if(
      all.begin(), all.end(), [](const HostPort* port) { return port->role == PortRole::data; }));
  const auto devices =
      static_cast<size_t>(std::count_if(host.devices.begin(), host.devices.end(),
                                        [](const HostDevice& device) { return device.carries_data(); }));
  std::string scope = host.devices.empty()
                          ? "Found no RDMA device, so no port was checked."
                          : fmt::format("Checked {} of {}{}", counted(ports, "port"),
                                        counted(devices, "device"), history ? history->scope() : ".");
  if (ports < all.size())
    scope +=
        fmt::format(" Left out {} for management or as representors.", counted(all.size() - ports, "port"));
  const auto period = history ? history->period() : std::nullopt;
  return {scope,
          "rdma_check",
          {{"ports_checked", ports}, {"seconds", period ? Value(period->count()) : Value()}}};
}

void check(const CheckSettings& settings, Output& output) {
  const Sysroot sysroot(settings.reading.sysroot);
  sysroot.require_sysfs();
  const Warn warn = [&](const std::string& text) { output.warn(text); };
  const std::vector<Acknowledgement> known = load_acknowledgements(settings.acknowledged_path, warn);
  std::optional<CheckHistory> history;
  if (!settings.state_path.empty()) history.emplace(settings, output);
  DeviceList list = list_devices(sysroot, settings.reading.selection);
  const HostExpectations expected = expectations_of(settings, list);
  HostSnapshot host = read_host(sysroot, std::move(list), check_plan(settings.reading, history.has_value()));
  host.bare_adapters = selected_bare_adapters(sysroot, settings.reading.selection);

  if (history) history->note(host);
  const std::string name = sysroot.any_host_name();
  const Findings findings =
      check_host({host, expected, history ? &history->before() : nullptr, name}, known, warn);

  FindingsContext context = context_of(host, history);
  context.verbose = output.options().table.verbose;
  context.host = host_place(name).host();
  Report report = findings_report(findings, context);
  report.problems = host.problems;
  report.host = host.host;
  report.time = host.time;
  // A probe in a container must be able to pass, so what it cannot see there is only remarked on.
  Problems unseen;
  explain_netlink_counters(host.devices, report.notes, unseen);
  for (const Problem& problem : unseen) report.notes.push_back(problem.error);
  output.publish(report);
  for (const std::string& glob : settings.reading.unmatched_counter_globs(host)) {
    output.warn(
        fmt::format("no counter matches {} among those that check reads: the ones that can saturate and, "
                    "with --state, the error counters",
                    excerpt(glob)));
  }
  // Only once the findings are out may the state forget them.
  output.finish();
  if (history) history->save();
}

}  // namespace

Command check_command(std::optional<Seconds>& every) {
  const auto settings = std::make_shared<CheckSettings>();
  constexpr double fastest_gbps = 100'000;
  return {
      "check",
      "A health check for prologs and probes; exits 1 if something is wrong",
      reading_options(settings->reading) +
          Options{
              counters_option(settings->reading),
              integer_option(
                  "--expect-ports", "N",
                  "Fail unless this many data ports are active and meet --link-layer and --expect-rate",
                  settings->expected.ports),
              real_option("--expect-rate", "GBPS",
                          "Fail if an active data port is slower than this, apart from an Ethernet front end",
                          settings->expected.gbps, 0, fastest_gbps),
              choice_option("--link-layer", "LAYER",
                            "Count only ports of this link layer; faults on others are only info",
                            settings->expected.link_layer,
                            {{"infiniband", "InfiniBand"}, {"ethernet", "Ethernet"}}),
              list_option("--expect-firmware", "VERSION",
                          "Fail if an adapter has other firmware; takes a list and globs",
                          settings->expected.firmware),
              text_option("--acknowledged", "FILE",
                          "Make info of known faults: lines of devices or hosts, an expiry and a reason",
                          settings->acknowledged_path),
              text_option(
                  "--state", "FILE",
                  "Also report errors, pauses, flaps and lost adapters since the last run with this file",
                  settings->state_path),
              every_option(every)},
      "rdma_check",
      finding_columns,
      [settings](Output& output) { check(*settings, output); }};
}

}  // namespace rdmakit::rdmastat
