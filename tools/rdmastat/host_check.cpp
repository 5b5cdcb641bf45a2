#include "rdmastat/host_check.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "check/recall.hpp"
#include "model/host/catalogue.hpp"
#include "model/host/traffic.hpp"
#include "source/host/gpus.hpp"
#include "source/host/netlink_counters.hpp"
#include "source/settings/acknowledgements.hpp"

namespace rdmakit::rdmastat {
namespace {

/// Only the counters that can saturate, and with a history those of errors and traffic.
HostReadPlan check_plan(const ReadOptions& reading, bool history, bool modules) {
  const auto wanted = [&reading, history](CounterGroup group, const std::string& name) {
    if (history && may_give_traffic(group, name)) return true;
    const CounterInfo* info = describe_counter(group, name);
    const bool matters =
        can_saturate(group, name, info) || (history && info != nullptr && is_error(info->symptom));
    return matters && reading.selects_counter(group, name);
  };
  EthernetPlan ethernet = reading.ethernet_plan(
      [history](const std::string& name) { return history && find_native_counter(name) != nullptr; });
  ethernet.modules = modules;
  return {.inventory = true,
          .surroundings = true,
          .history = history,
          .counters = wanted,
          .data_counters_only = true,
          .ethernet = ethernet,
          .timeout = reading.timeout};
}

HostReadPlan snapshot_plan(const ReadOptions& reading) {
  HostReadPlan plan = check_plan(reading, true, true);
  plan.counters = [&reading](CounterGroup group, const std::string& name) {
    return reading.selects_counter(group, name);
  };
  plan.gids = true;
  return plan;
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
std::vector<BareAdapter> selected_bare_adapters(const Sysroot& sysroot, const PciBus& bus,
                                                const PortSelection& selection) {
  if (!selection.include.empty()) return {};
  std::vector<BareAdapter> adapters = find_bare_adapters(sysroot, bus);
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

FindingsContext context_of(const HostSnapshot& host, const CheckHistory* history) {
  const auto all = all_ports(host);
  const auto ports = static_cast<size_t>(std::count_if(
      all.begin(), all.end(), [](const HostPort* port) { return port->role == PortRole::data; }));
  const auto devices =
      static_cast<size_t>(std::count_if(host.devices.begin(), host.devices.end(),
                                        [](const HostDevice& device) { return device.carries_data(); }));
  std::string scope = host.devices.empty() ? "Found no RDMA device, so no port was checked."
                                           : fmt::format("Checked {} of {}{}", counted(ports, "port"),
                                                         counted(devices, "device"),
                                                         history != nullptr ? history->scope() : ".");
  if (ports < all.size())
    scope +=
        fmt::format(" Left out {} for management or as representors.", counted(all.size() - ports, "port"));
  const auto period = history != nullptr ? history->period() : std::nullopt;
  return {scope, {}, {{"ports_checked", ports}, {"seconds", period ? Value(period->count()) : Value()}}};
}

}  // namespace

Options check_options(CheckSettings& settings) {
  return reading_options(settings.reading) +
         Options{
             counters_option(settings.reading),
             integer_option(
                 "--expect-ports", "N",
                 "Fail unless this many data ports are active and meet --link-layer and --expect-rate",
                 settings.expected.ports),
             real_option("--expect-rate", "GBPS",
                         "Fail if an active data port is slower than this, apart from an Ethernet front end",
                         settings.expected.gbps, 0, fastest_gbps),
             choice_option("--link-layer", "LAYER",
                           "Count only ports of this link layer; faults on others are only info",
                           settings.expected.link_layer,
                           {{"infiniband", "InfiniBand"}, {"ethernet", "Ethernet"}}),
             list_option("--expect-firmware", "VERSION",
                         "Fail if an adapter has other firmware; takes a list and globs",
                         settings.expected.firmware),
             text_option("--acknowledged", "FILE",
                         "Make info of known faults: lines of devices or hosts, an expiry and a reason",
                         settings.acknowledged_path),
         };
}

HostCheck::HostCheck(const CheckSettings& settings, CheckHistory* history, Caller caller,
                     const Output& output) {
  const Sysroot sysroot(settings.reading.sysroot);
  sysroot.require_sysfs();
  const Warn warn = output.warner();
  std::vector<Acknowledgement> known;
  try {
    known = load_acknowledgements(settings.acknowledged_path, warn);
  } catch (const UsageError& error) {
    // All hosts tend to share that file, so a slip in it would drain the whole cluster.
    if (caller != Caller::gate) throw;
    warn(fmt::format("{}; the gate does without that file", error.what()));
  }
  DeviceList list = list_devices(sysroot, settings.reading.selection);
  const HostExpectations expected = expectations_of(settings, list);
  const bool has_history = history != nullptr;
  const bool is_hurried = caller == Caller::gate && has_history && history->is_fresh(sysroot.time());
  host_ = read_host(sysroot, std::move(list),
                    caller == Caller::snapshot ? snapshot_plan(settings.reading)
                                               : check_plan(settings.reading, has_history, !is_hurried));
  const PciBus bus(sysroot);
  host_.bare_adapters = selected_bare_adapters(sysroot, bus, settings.reading.selection);
  host_.gpus = read_gpu_access(sysroot, bus, host_.devices);

  HostMemory memory;
  std::vector<AcknowledgementAge> timers_entries;
  if (has_history) {
    history->note(host_);
    memory = {&history->book(), selected_places(settings.reading.selection), caller != Caller::timer,
              caller == Caller::snapshot && settings.acknowledged_path.empty()};
    timers_entries = memory.book->acknowledgements;
  }
  const std::string name = sysroot.any_host_name();
  findings_ =
      check_host({host_, expected, has_history ? &history->before() : nullptr, name}, known, warn, memory);
  if (memory.is_shared && known.empty()) memory.book->acknowledgements = std::move(timers_entries);

  context_ = context_of(host_, history);
  context_.verbose = output.options().table.verbose;
  context_.host = host_place(name).host();
  context_.more_fields = memory_fields(has_history);
  if (has_history)
    context_.faults =
        FaultScope{[&](const Fault& fault) { return memory.concerns(fault); }}.faults_of(*memory.book);
  for (const std::string& glob : settings.reading.unmatched_counter_globs(host_)) {
    output.warn(
        fmt::format("no counter matches {} among those that check reads: the ones that can saturate and, "
                    "with --state, the error counters",
                    excerpt(glob)));
  }
}

Report HostCheck::report(const std::string& metric_prefix,
                         const FieldTable<const FindingRow*>& more_fields) const {
  FindingsContext context = context_;
  context.metric_prefix = metric_prefix;
  context.more_fields = context.more_fields + more_fields;
  Report report = findings_report(findings_, context);
  report.problems = host_.problems;
  report.host = host_.host;
  report.time = host_.time;
  // A probe in a container must be able to pass, so what it cannot see there is only remarked on.
  Problems unseen;
  explain_netlink_counters(host_.devices, report.notes, unseen);
  for (const Problem& problem : unseen) report.notes.push_back(problem.error);
  return report;
}

std::vector<ColumnSpec> HostCheck::columns() {
  return finding_columns_with(memory_fields(false));
}

}  // namespace rdmakit::rdmastat
