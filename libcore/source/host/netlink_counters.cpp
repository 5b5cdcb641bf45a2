#include "source/host/netlink_counters.hpp"

#include <algorithm>
#include <cerrno>

#include "base/text.hpp"
#include "model/host/drivers.hpp"
#include "source/host/device_list.hpp"

namespace rdmakit {
namespace {

/// A capture keeps netlink's answer in this file of the port's directory, as lines of NAME VALUE.
constexpr const char* answer_file = "netlink_counters";

FileText query_statistics(uint32_t device, unsigned port) {
  try {
    FileText answer;
    for (const auto& [name, value] : RdmaNetlink().port_statistics(device, port)) {
      answer.text += fmt::format("{} {}\n", name, value);
    }
    return answer;
  } catch (const NetlinkError& error) {
    return {{}, error.number()};
  }
}

/// The kernel answers EINVAL for a driver that has no statistics.
bool means_no_statistics(const FileText& answer) {
  return answer.missing() || answer.error == EINVAL || answer.error == EOPNOTSUPP;
}

}  // namespace

NetlinkCounters::NetlinkCounters(const Sysroot& sysroot) : sysroot_(sysroot) {
  if (!sysroot.live()) return;
  try {
    for (const NetlinkDevice& device : RdmaNetlink().devices()) indexes_[device.name] = device.index;
  } catch (const NetlinkError& error) {
    error_ = error.number();
  }
}

FileText NetlinkCounters::ask(const HostPort& port, Watch* watch) const {
  if (sysroot_.capture()) return sysroot_.open(port_path(port), watch).read_all(answer_file, mebibyte);
  if (!sysroot_.live()) return {{}, ENOENT};
  const std::string path = fmt::format("{}/{}", port_path(port), answer_file);
  FileText answer{{}, error_ != 0 ? error_ : ENODEV};
  if (const auto index = indexes_.find(port.device); index != indexes_.end()) {
    const auto call = [device = index->second, number = port.number] {
      return query_statistics(device, number);
    };
    answer = watch != nullptr ? watch->blocking(path, call) : call();
  }
  if (Recording* recording = sysroot_.recording()) {
    recording->add_file(path, answer ? answer.text : failure_text(answer.error));
  }
  return answer;
}

void NetlinkCounters::read(HostPort& port, const std::string& driver, const CounterFilter& wanted,
                           Problems& problems, Watch* watch) const {
  const FileText answer = ask(port, watch);
  if (means_no_statistics(answer)) return;
  if (!answer) {
    problems.push_back(host_problem(
        port.device, port.number,
        "it has no counter directories here, and netlink gave no statistics: " + errno_text(answer.error)));
    return;
  }
  port.counter_source = CounterSource::netlink;
  port.errors_are_partial = netlink_hides_port_errors(driver);
  port.counters.clear();
  for (const std::string_view line : split(answer.text, '\n')) {
    const size_t space = line.rfind(' ');
    const auto value = parse_integer(line.substr(space + 1));
    std::string name(line.substr(0, space));
    if (!value || !wanted(CounterGroup::hardware, name)) continue;
    if (auto counter = make_counter(driver, CounterGroup::hardware, std::move(name), *value)) {
      port.counters.push_back(std::move(*counter));
    }
  }
  std::sort(port.counters.begin(), port.counters.end(),
            [](const Counter& a, const Counter& b) { return natural_less(a.name, b.name); });
}

void explain_netlink_counters(const std::vector<HostDevice>& devices, std::vector<std::string>& notes,
                              Problems& problems) {
  const auto from_netlink = [](const HostPort& port) {
    return port.counter_source == CounterSource::netlink;
  };
  bool any = false;
  for (const HostDevice& device : devices) {
    if (std::none_of(device.ports.begin(), device.ports.end(), from_netlink)) continue;
    any = true;
    const std::string_view hidden = hidden_from_netlink(device.driver.value_or(""));
    if (hidden.empty()) continue;
    problems.push_back(host_problem(
        device.name, {},
        fmt::format("{} cannot be seen in this network namespace; run on the host for those", hidden)));
  }
  if (!any) return;
  notes.emplace_back(
      "sysfs has no counters in this network namespace, so these are netlink's: the port's "
      "hw_counters, which count the traffic of all of its users");
}

}  // namespace rdmakit
