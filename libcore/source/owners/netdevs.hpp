#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/owners/resources.hpp"
#include "source/host/sysroot.hpp"

namespace rdmakit {

/// Tells which devices the netdevs of a namespace stand on. Names alone cannot: every pod has a net1.
class NetdevMatcher {
 public:
  /// Notes what it needs of the host's namespace, which cannot be read from inside another.
  /// `devices` are the host's, with their inventory, and must outlive this.
  NetdevMatcher(const Sysroot& host, const std::vector<HostDevice>& devices);

  const NetdevsByDevice& of_host() const { return hosts_own_; }
  /// `view` is another namespace's, and `own` are the devices that live there.
  NetdevsByDevice match(const Sysroot& view, const std::vector<HostDevice>& own);

 private:
  void note_host_netdevs(const Sysroot& host, const std::multimap<std::string, const HostPort*>& ports);
  std::set<std::string> devices_under(const Sysroot& view, const Directory& netdev, const std::string& name,
                                      const std::vector<HostDevice>& own);
  bool is_in_gid_table(const Sysroot& view, const HostPort& port, const std::string& netdev);
  void match_software_devices(NetdevsByDevice& found) const;

  NetdevsByDevice hosts_own_;
  std::map<uint64_t, std::string> by_port_guid_;
  /// The ports under each of the host's netdevs, by its index.
  std::multimap<std::string, const HostPort*> by_host_index_;
  std::map<const HostPort*, std::set<std::string>> gid_netdevs_;
  /// Their netlink indexes.
  std::map<std::string, uint32_t> software_devices_;
};

}  // namespace rdmakit
