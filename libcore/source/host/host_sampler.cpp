#include "source/host/host_sampler.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/host/catalogue.hpp"
#include "source/host/attributes.hpp"
#include "source/host/host_reader.hpp"
#include "source/host/interfaces.hpp"
#include "source/host/sysfs_text.hpp"

namespace rdmakit {
namespace {

constexpr Seconds refresh_period{0.9};
constexpr Seconds longest_patience{60};
constexpr unsigned most_failed_samples = 3;

bool counts_cnps(CounterGroup group, const std::string& name) {
  return counts_congestion(group, name) &&
         find_native_counter(name)->key.counter != EthernetCounter::ecn_marked_packets;
}

bool is_worth_sampling(CounterGroup group, const std::string& name) {
  const CounterInfo* info = describe_counter(group, name);
  return (info != nullptr && is_fault(info->symptom)) || may_give_traffic(group, name) ||
         counts_cnps(group, name);
}

/// InfiniBand's nominal rates below EDR include line coding; Ethernet's do not.
std::optional<double> data_capacity(const HostPort& port) {
  if (port.state() != PortState::unknown && !port.active()) return 0;
  const auto rate = port.rate();
  if (!rate || port.rate_trust != RateTrust::exact) return std::nullopt;
  const bool by_lanes = port.link_layer == "InfiniBand" && rate->width && rate->speed;
  return by_lanes ? data_bytes_per_second(*rate->width, *rate->speed) : rate->bytes_per_second();
}

}  // namespace

void HostSampler::Port::choose_counters(const Counters& readable) {
  const auto has = [&](CounterGroup group, std::string_view name) {
    return find_counter(readable, group, name) != nullptr;
  };
  for (size_t i = 0; i < traffic_totals.size(); ++i) {
    const auto source = find_traffic_source(traffic_totals[i], has);
    const auto old_source = std::exchange(sources[flows[i]], source);
    if (!source) continue;
    sources_changed = sources_changed || (old_source && old_source != source);
    for (const std::string_view name : source->names)
      counters.push_back(*find_counter(readable, source->group, name));
  }
  std::copy_if(readable.begin(), readable.end(), std::back_inserter(counters), [&](const Counter& counter) {
    return host_port().is_ethernet() && counts_cnps(counter.group, counter.name);
  });
  std::copy_if(readable.begin(), readable.end(), std::back_inserter(counters),
               [](const Counter& counter) { return is_fault(counter.symptom()); });
}

TrafficPort HostSampler::Port::take_sample(bool with_faults) {
  const HostPort& port = host_port();
  TrafficPort sample{.place = {port.device, std::nullopt, port.number}, .capacity = data_capacity(port)};
  sample.totals.time = steady_to_wall(read_at);
  for (const Flow flow : flows) {
    const auto total =
        sources[flow] && !sources_changed ? traffic_reading(port.counters, *sources[flow]) : std::nullopt;
    if (total) sample.totals.set(flow, total->value, total->saturated);
  }
  sources_changed = false;
  if (with_faults) faults = {};
  sample.faults_are_partial = with_faults && port.errors_are_partial;
  for (const Counter& counter : counters) {
    if (!with_faults || !is_fault(counter.symptom())) continue;
    const Counter* now = find_counter(port.counters, counter.group, counter.name);
    if (now != nullptr) faults.set(counter.info->name, now->value, now->saturated, now->wrap_bits);
    if (now == nullptr || faults.invalid(counter.info->name)) sample.faults_are_partial = true;
  }
  sample.faults = faults;
  sample.faults_are_fresh = with_faults;
  if (port.is_ethernet()) sample.congestion = congestion_sample(port.counters);
  sample.links = links;
  return sample;
}

HostSampler::HostSampler(const Sysroot& sysroot, PortSelection selection, Clock clock)
    : sysroot_(sysroot),
      selection_(std::move(selection)),
      clock_(std::move(clock)),
      host_(sysroot.host_name()) {
  DeviceList list = list_devices(sysroot_, selection_);
  complain_of_unmatched(sysroot_, list);
  raise_open_file_limit();
}

TrafficReading HostSampler::sample(bool thorough) {
  const bool refresh = thorough || !refreshed_at_ || clock_() - *refreshed_at_ >= refresh_period;
  if (refresh) refresh_ports();

  TrafficReading sample{host_, clock_(), {}, list_problems_, std::exchange(notes_, {})};
  std::vector<WatchedJob> jobs;
  jobs.reserve(order_.size());
  for (Port* port : order_)
    jobs.emplace_back([this, port, refresh](Watch& watch) { read(*port, refresh, watch); });
  // Starting a thread costs more than reading a port, and more of them step in when one is held up.
  const auto hangs = run_watched(std::move(jobs), default_device_timeout, 1);
  for (size_t i = 0; i < order_.size(); ++i) {
    Port& port = *order_[i];
    note_outcome(port, hangs[i], refresh);
    sample.ports.push_back(port.take_sample(refresh));
    sample.ports.back().node.name = host_.value_or("this host");
    for (const Problems* problems : {&port.standing_problems, &port.new_problems}) {
      sample.problems.insert(sample.problems.end(), problems->begin(), problems->end());
    }
  }
  return sample;
}

void HostSampler::refresh_ports() {
  refreshed_at_ = clock_();
  DeviceList list = list_devices(sysroot_, selection_);
  list_problems_ = std::exchange(list.problems, {});
  for (const std::string& pattern : list.unmatched)
    list_problems_.push_back({fmt::format("no port matches {}", excerpt(pattern))});

  std::map<std::string, Port> present;
  order_.clear();
  for (HostDevice& device : list.devices) {
    std::erase_if(device.ports, [&](const HostPort& listed) {
      auto known = ports_.extract(listed.label());
      const bool is_settled =
          !known.empty() && (!known.mapped().examine_at || *known.mapped().examine_at > clock_());
      if (!known.empty()) present.insert(std::move(known));
      order_.push_back(&present[listed.label()]);
      return is_settled;
    });
  }
  ports_ = std::move(present);
  std::erase_if(list.devices, [](const HostDevice& device) { return device.ports.empty(); });
  if (!list.devices.empty()) examine(std::move(list));
}

/// Finds out which counters the ports have and can give.
void HostSampler::examine(DeviceList list) {
  const HostSnapshot host = read_host(sysroot_, std::move(list), {.counters = is_worth_sampling});
  Problems problems = host.problems;
  explain_netlink_counters(host.devices, notes_, problems);
  for (const HostDevice& device : host.devices) {
    for (const HostPort& found : device.ports) adopt(ports_.at(found.label()), device, found, problems);
  }
}

void HostSampler::adopt(Port& port, const HostDevice& device, const HostPort& found,
                        const Problems& problems) {
  port = {.device = {.name = device.name, .driver = device.driver, .ports = {found}},
          .sources = port.sources,
          .patience = port.patience};
  port.choose_counters(found.counters);
  for (const Problem& problem : problems) {
    const Value number = value_named(problem.where, "port");
    if (value_named(problem.where, "device") == device.name && (number.absent() || number == found.number)) {
      port.standing_problems.push_back(problem);
      port.hung = port.hung || problem.error.find("timed out") != std::string::npos;
    }
  }
  if (!port.standing_problems.empty())
    port.examine_at = clock_() + steady_duration(port.hung ? longest_patience : port.patience);
  port.patience = port.standing_problems.empty() ? Seconds(1) : std::min(2 * port.patience, longest_patience);

  if (found.counter_source == CounterSource::netlink) {
    netlink_.emplace(sysroot_);  // Anew, since a new device has a new index.
    return;
  }
  for (const Counter& counter : port.counters) {
    port.files.emplace_back(sysroot_.locate(
        fmt::format("{}/{}/{}", port_path(found), directory_of(counter.group), counter.name)));
  }
}

void HostSampler::read(Port& port, bool everything, Watch& watch) const {
  HostPort& now = port.host_port();
  now.counters.clear();
  port.new_problems.clear();
  port.read_at = clock_();
  if (port.hung) return;
  const std::string driver = port.device.driver.value_or("");
  if (now.counter_source == CounterSource::netlink)
    netlink_->read(now, driver, is_worth_sampling, port.new_problems, &watch);
  for (size_t i = 0; i < port.files.size(); ++i) {
    const Counter& wanted = port.counters[i];
    if (!everything && is_fault(wanted.symptom())) break;
    if (!sysroot_.live()) port.files[i].follow_replacement();
    const FileText file = port.files[i].read(watch);
    const auto value = parse_counter_text(file.text);
    if (auto counter = value ? make_counter(driver, wanted.group, wanted.name, *value) : std::nullopt) {
      now.counters.push_back(std::move(*counter));
    } else if (!value && port.new_problems.empty()) {
      port.new_problems.push_back(
          host_problem(now.device, now.number,
                       fmt::format("cannot read {}/{}: {}", directory_of(wanted.group), wanted.name,
                                   file ? "it holds no number" : errno_text(file.error))));
    }
  }
  if (!everything) return;
  Problems already_told;
  read_port_link(sysroot_.open(port_path(now), &watch), driver, now, already_told);
  correct_port_rate(sysroot_, driver, now, &watch);
  if (now.is_ethernet() && port.may_count_pauses) read_pauses(port, watch);
}

void HostSampler::read_pauses(Port& port, Watch& watch) const {
  const auto is_known = [](const std::string& name) { return find_native_counter(name) != nullptr; };
  HostPort& now = port.host_port();
  const size_t problems = port.new_problems.size();
  read_port_ethernet(sysroot_, {is_known, false}, now, port.new_problems, watch);
  const bool had_any = !port.links.empty();
  port.links = link_samples(now.ethernet.value_or(Ethernet()));
  for (auto& link : port.links) link.second.time = steady_to_wall(clock_());
  // A VF has none, and asking hundreds of them each second would hold up the host's network configuration.
  port.may_count_pauses = had_any || !port.links.empty() || port.new_problems.size() > problems;
}

void HostSampler::note_outcome(Port& port, const std::optional<std::string>& hung_at, bool read_everything) {
  const HostPort& now = port.host_port();
  if (hung_at) {
    port.hung = true;
    port.standing_problems = {
        host_problem(now.device, now.number, fmt::format("reading {} timed out", base_name(*hung_at)))};
    port.examine_at = clock_() + steady_duration(longest_patience);
  }
  // Each failed read may put a line in the kernel log, so files that keep failing are dropped.
  if (!port.new_problems.empty()) ++port.failed_samples;
  if (port.new_problems.empty() && read_everything) port.failed_samples = 0;
  if (port.failed_samples == most_failed_samples) port.examine_at = clock_();
}

}  // namespace rdmakit
