#include "source/owners/device_objects.hpp"

#include <algorithm>

#include "source/host/device_list.hpp"
#include "source/netlink/rdma_netlink.hpp"

namespace rdmakit {
namespace {

/// Listing QPs asks the firmware about each, so a long dump is fine as long as each datagram comes in time.
class WatchedTransport : public NetlinkTransport {
 public:
  explicit WatchedTransport(Watch& watch) : socket_(open_rdma_socket()), watch_(watch) {}

  void send(std::string_view datagram) override {
    watch_.blocking("netlink", [&] {
      socket_->send(datagram);
      return true;
    });
  }
  size_t receive(std::span<char> buffer) override {
    return watch_.blocking("netlink", [&] { return socket_->receive(buffer); });
  }

 private:
  std::unique_ptr<NetlinkTransport> socket_;
  Watch& watch_;
};

struct ObjectListing {
  NetlinkDevice device;
  std::vector<RdmaObject> objects;
  int error = 0;
};

void list_objects(ObjectListing& listing, Watch& watch) {
  try {
    listing.objects = RdmaNetlink(std::make_unique<WatchedTransport>(watch)).objects(listing.device.index);
  } catch (const NetlinkError& error) {
    listing.error = error.number();
  }
}

}  // namespace

void read_device_objects(const Sysroot& sysroot, Seconds timeout, NamespaceView& view, Problems& problems) {
  if (!sysroot.live() || view.devices.empty()) return;
  std::vector<ObjectListing> listings;
  try {
    for (NetlinkDevice& device : RdmaNetlink().devices()) listings.push_back({std::move(device)});
  } catch (const NetlinkError& error) {
    problems.push_back({fmt::format("{}, so QPs, CQs and MRs cannot be counted", error.what())});
  }
  std::vector<WatchedJob> jobs;
  jobs.reserve(listings.size());
  for (ObjectListing& listing : listings)
    jobs.emplace_back([&listing](Watch& watch) { list_objects(listing, watch); });
  const auto hangs = run_watched(std::move(jobs), timeout);

  for (size_t i = 0; i < listings.size(); ++i) {
    const std::string& name = listings[i].device.name;
    if (!hangs[i] && listings[i].error == 0) {
      view.objects[name] = std::move(listings[i].objects);
    } else if (sysroot.open(device_path(name))) {
      const std::string cause = hangs[i] ? "it did not answer in time" : errno_text(listings[i].error);
      problems.push_back(host_problem(name, {}, "cannot list its QPs, CQs and MRs: " + cause));
    }
  }
}

NetnsMode read_netns_mode(const Sysroot& sysroot) {
  return devices_are_exclusive(sysroot) ? NetnsMode::exclusive : NetnsMode::shared;
}

}  // namespace rdmakit
