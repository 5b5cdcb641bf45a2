#pragma once

#include <functional>
#include <map>

#include "model/host/traffic.hpp"
#include "model/traffic/sample.hpp"
#include "source/host/device_list.hpp"
#include "source/host/kept_file.hpp"
#include "source/host/netlink_counters.hpp"

namespace rdmakit {

/// Reads this host's ports again and again, touching only the files that rates and errors need.
class HostSampler {
 public:
  using Clock = std::function<SteadyTime()>;

  /// Throws UsageError if nothing matches the ports that were asked for.
  HostSampler(const Sysroot& sysroot, PortSelection selection, Clock clock = SteadyClock::now);

  /// Traffic is read each time. All else, errors and pauses too, is read about once a second or when
  /// `thorough`: there are five times as many error files, and on mlx5 each costs a firmware command.
  TrafficReading sample(bool thorough = false);

 private:
  struct Port {
    HostDevice device;  ///< With this port alone, which holds the latest readings.
    PerFlow<std::optional<TrafficSource>> sources;
    /// A total now comes from other counters, which count from another start.
    bool sources_changed = false;
    Counters counters;  ///< Those to read, traffic first.
    std::vector<KeptFile> files;
    Problems standing_problems;
    Problems new_problems;
    bool hung = false;
    unsigned failed_samples = 0;
    Seconds patience{1};  ///< Doubles while examining the port again does not help.
    std::optional<SteadyTime> examine_at;
    SteadyTime read_at;
    decltype(TrafficPort::faults) faults;
    LinkSamples links;
    bool may_count_pauses = true;

    HostPort& host_port() { return device.ports[0]; }
    void choose_counters(const Counters& readable);
    TrafficPort take_sample(bool with_faults);
  };

  void refresh_ports();
  void examine(DeviceList list);
  void adopt(Port& port, const HostDevice& device, const HostPort& found, const Problems& problems);
  void read(Port& port, bool everything, Watch& watch) const;
  void read_pauses(Port& port, Watch& watch) const;
  void note_outcome(Port& port, const std::optional<std::string>& hung_at, bool read_everything);

  const Sysroot& sysroot_;
  PortSelection selection_;
  Clock clock_;
  std::optional<std::string> host_;
  std::optional<NetlinkCounters> netlink_;
  std::map<std::string, Port> ports_;  ///< By label.
  std::vector<Port*> order_;
  Problems list_problems_;
  std::vector<std::string> notes_;
  std::optional<SteadyTime> refreshed_at_;
};

}  // namespace rdmakit
