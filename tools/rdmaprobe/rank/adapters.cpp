#include "rdmaprobe/rank/adapters.hpp"

#include <algorithm>

#include "analysis/host/baseline.hpp"
#include "analysis/host/nccl_choice.hpp"
#include "model/host/catalogue.hpp"
#include "rules/host/check.hpp"
#include "source/host/host_reader.hpp"
#include "source/host/nccl_settings.hpp"
#include "verbs/devices.hpp"

namespace rdmakit::probe {
namespace {

/// No job waits for this, and a busy host must not lose an adapter to it.
constexpr std::chrono::seconds sysfs_patience{15};

const GidEntry& gid_for_probes(const NcclSettings& nccl, const HostPort& port) {
  if (!port.active()) throw Failure("its port is not active");
  if (port.is_iwarp) throw Failure("iWARP has no datagrams");
  const unsigned index = nccl_gid_index(nccl, port).value_or(0);
  const GidEntry* gid = port.gids ? gid_at(*port.gids, index) : nullptr;
  if (gid == nullptr) throw Failure("it has no GID {}", index);
  if (port.is_roce() && !nccl.gid_index && !is_routable(nccl, *gid)) throw Failure("it has no IP address");
  return *gid;
}

std::string network_of(const HostPort& port, const GidEntry& gid, net::Fabric fabric) {
  if (fabric == net::Fabric::infiniband)
    return fmt::format("InfiniBand {} with the manager at LID {}", gid.prefix_text(),
                       port.sm_lid.value_or(0));
  if (fabric == net::Fabric::efa) return std::string(to_string(fabric));
  return fmt::format("{} over {}", to_string(fabric), gid.is_ipv4() ? "IPv4" : "IPv6");
}

std::unique_ptr<DatagramPort> open_port(const NcclSettings& nccl, const HostDevice& device,
                                        const HostPort& port, Offer& offer) {
  constexpr unsigned most_levels = 16;
  const GidEntry& gid = gid_for_probes(nccl, port);
  const net::Route route =
      net::find_routes(
          {.device = port.device, .port = port.number, .gid_index = gid.index, .datagrams_suffice = true})
          .front();
  auto opened = std::make_unique<DatagramPort>(PortSettings{
      route,
      {static_cast<uint8_t>(nccl.service_level % most_levels), static_cast<uint8_t>(nccl.traffic_class)},
      static_cast<uint16_t>(nccl.pkey_index),
      device.driver.value_or(""),
      gid.netdev.value_or("")});
  offer.network = network_of(port, gid, route.address.fabric);
  offer.address_text = gid.short_text;
  offer.address = opened->address();
  return opened;
}

}  // namespace

Adapters::Adapters(PortSelection selection) : selection_(std::move(selection)) {
  const Sysroot sysroot;
  DeviceList list = list_devices(sysroot, selection_);
  // The others need not wait for a rank that lacks an adapter.
  for (const std::string& name : list.unmatched)
    found_.offers.push_back({.device = name, .obstacle = "there is no such device or port"});
  ports_.resize(found_.offers.size());
  const HostSnapshot host =
      read_host(sysroot, std::move(list),
                {.inventory = true, .counters = nullptr, .gids = true, .timeout = sysfs_patience});
  const NcclSettings nccl = read_nccl_settings(own_variables(), sysroot.open(""));
  found_.may_cross_rails = nccl.may_cross_rails;
  std::ranges::transform(host.problems, std::back_inserter(found_.problems), &Problem::error);
  for (const HostDevice& device : host.devices) {
    for (const HostPort& port : device.ports) {
      if (port.role != PortRole::data ||
          (device.is_virtual() && !host.has_only_vfs() && !selection_.names(device.name)))
        continue;
      Offer& offer =
          found_.offers.emplace_back(Offer{.device = port.device,
                                           .port = port.number,
                                           .mbps = static_cast<uint32_t>(1000 * port.gbps().value_or(0))});
      try {
        ports_.push_back(open_port(nccl, device, port, offer));
      } catch (const Error& error) {
        offer.obstacle = error.what();
        ports_.emplace_back();
      }
    }
  }
  if (ports_.size() > most_adapters_of_a_rank)
    throw UsageError("there are more ports than the limit of {}; choose some with -d",
                     most_adapters_of_a_rank);
  if (ports_.empty()) found_.problems.emplace_back("it has no RDMA adapter");
}

void Adapters::describe(Hello& hello) const {
  std::tie(hello.may_cross_rails, hello.offers, hello.problems) =
      std::tie(found_.may_cross_rails, found_.offers, found_.problems);
}

DatagramPort& Adapters::at(size_t adapter) const {
  if (find(adapter) == nullptr) throw net::WireError("there is no adapter {}", adapter);
  return *find(adapter);
}

Errors Adapters::read_errors() {
  const Sysroot sysroot;
  const HostSnapshot host = read_host(
      sysroot, list_devices(sysroot, selection_),
      {.history = true,
       .counters = is_error_counter,
       .data_counters_only = true,
       .ethernet = EthernetPlan{[](const std::string& name) { return find_native_counter(name) != nullptr; }},
       .timeout = sysfs_patience});
  Errors errors;
  std::ranges::transform(host.problems, std::back_inserter(errors.problems), &Problem::error);
  for (const Finding& finding : counters_ ? check_host({host, {}, &*counters_}) : Findings()) {
    if (finding.rule->cause != Cause::damage || finding.rule->closing != Closing::after_repair) continue;
    const auto offer = std::ranges::find_if(found_.offers, [&](const Offer& each) {
      return each.device == finding.ends[0].device() &&
             each.port == finding.ends[0].port().value_or(each.port);
    });
    if (offer != found_.offers.end())
      errors.risen.push_back({static_cast<LocalAdapter>(offer - found_.offers.begin()),
                              static_cast<uint8_t>(finding.severity), finding.sentences().evidence});
  }
  counters_ = baseline_of(host);
  return errors;
}

}  // namespace rdmakit::probe
