#include <algorithm>
#include <set>

#include "analysis/host/baseline.hpp"
#include "base/humanize.hpp"
#include "base/text.hpp"
#include "check/recall.hpp"
#include "cli/host_options.hpp"
#include "model/host/catalogue.hpp"
#include "model/host/traffic.hpp"
#include "rdmastat/commands.hpp"
#include "report/finding_metrics.hpp"
#include "report/findings.hpp"
#include "rules/host/check.hpp"
#include "source/host/netlink_counters.hpp"
#include "source/host/pci.hpp"
#include "source/settings/acknowledgements.hpp"
#include "store/host/baseline_file.hpp"
#include "store/state_file.hpp"

namespace rdmakit::rdmastat {
namespace {

constexpr const char* check_prefix = "rdma_check";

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
    const auto parse = [&](const InputFile& file) {
      HostState saved = parse_host_state(file);
      before_ = std::move(saved.baseline);
      book_ = std::move(saved.book);
    };
    has_before_ = file_.load(parse, [&](const std::string& text) { output.warn(text); });
    set_aside_unselected(settings.reading.selection);
  }

  const HostBaseline& before() const { return before_; }
  FaultBook& book() { return book_; }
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
    file_.save([&](JsonWriter& json) { write_host_state(json, now_, book_); });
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
  FaultBook book_;
  std::vector<BaselineEntry> unselected_;
};

/// Only the counters that can saturate, with a book those that count errors, and the bytes that prove a
/// repair.
HostReadPlan check_plan(const ReadOptions& reading, const FaultBook* book) {
  const bool history = book != nullptr;
  const bool traffic =
      history && std::ranges::any_of(book->faults, [](const Fault& fault) { return !fault.closed; });
  const auto wanted = [&reading, history, traffic](CounterGroup group, const std::string& name) {
    if (traffic && may_give_traffic(group, name)) return true;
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

/// Null if all are.
std::function<bool(const Place&)> selected_places(const PortSelection& selection) {
  if (selection.include.empty() && selection.exclude.empty()) return {};
  return [&selection](const Place& place) {
    return place.device().empty() || selection.selects(place.device(), place.port().value_or(1));
  };
}

FieldTable<const FindingRow*> memory_fields(bool is_known) {
  return FieldTable<const FindingRow*>{since_field(is_known)} + fault_reference_fields(is_known);
}

std::vector<ColumnSpec> check_columns() {
  std::vector<ColumnSpec> columns = finding_columns();
  std::ranges::copy(column_specs(memory_fields(false)), std::back_inserter(columns));
  return columns;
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
          check_prefix,
          {{"ports_checked", ports}, {"seconds", period ? Value(period->count()) : Value()}}};
}

void check(const CheckSettings& settings, Output& output) {
  std::optional<CheckHistory> history;
  HostMemory memory;
  if (!settings.state_path.empty()) {
    memory = {&history.emplace(settings, output).book(), selected_places(settings.reading.selection)};
    output.keep_on_failure(lasting_metrics(memory.book->faults, check_prefix));
  }
  const Sysroot sysroot(settings.reading.sysroot);
  sysroot.require_sysfs();
  const Warn warn = [&](const std::string& text) { output.warn(text); };
  const std::vector<Acknowledgement> known = load_acknowledgements(settings.acknowledged_path, warn);
  DeviceList list = list_devices(sysroot, settings.reading.selection);
  const HostExpectations expected = expectations_of(settings, list);
  HostSnapshot host = read_host(sysroot, std::move(list), check_plan(settings.reading, memory.book));
  host.bare_adapters = selected_bare_adapters(sysroot, settings.reading.selection);

  if (history) history->note(host);
  const std::string name = sysroot.any_host_name();
  const Findings findings =
      check_host({host, expected, history ? &history->before() : nullptr, name}, known, warn, memory);

  FindingsContext context = context_of(host, history);
  context.verbose = output.options().table.verbose;
  context.host = host_place(name).host();
  context.more_fields = memory_fields(history.has_value());
  if (history)
    context.faults =
        FaultScope{[&](const Fault& fault) { return memory.concerns(fault); }}.faults_of(*memory.book);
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
                  "Also report errors, pauses, flaps and lost adapters, and keep their faults in this file",
                  settings->state_path),
              every_option(every)},
      check_prefix,
      check_columns,
      [settings](Output& output) { check(*settings, output); }};
}

}  // namespace rdmakit::rdmastat
