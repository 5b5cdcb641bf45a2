#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/host/host.hpp"
#include "source/host/counter_files.hpp"
#include "source/host/sysroot.hpp"
#include "source/netlink/rdma_netlink.hpp"

namespace rdmakit {

/// A port's hw_counters, for where sysfs has no counter directories: in a container that shares the host's
/// devices. Of a capture it replays what netlink answered, and under any other sysroot it has nothing.
class NetlinkCounters {
 public:
  /// Asks the kernel for its devices, so make one only once a port has turned out to need it.
  explicit NetlinkCounters(const Sysroot& sysroot);

  /// Fills in the port's counters and their source, unless the driver has none. Threads may share this.
  void read(HostPort& port, const std::string& driver, const CounterFilter& wanted, Problems& problems,
            Watch* watch = nullptr) const;

 private:
  FileText ask(const HostPort& port, Watch* watch) const;

  const Sysroot& sysroot_;
  std::map<std::string, uint32_t> indexes_;
  int error_ = 0;
};

/// Where counters came from netlink: adds a note that says so, and a problem for each device that has
/// counters which cannot be seen that way.
void explain_netlink_counters(const std::vector<HostDevice>& devices, std::vector<std::string>& notes,
                              Problems& problems);

}  // namespace rdmakit
