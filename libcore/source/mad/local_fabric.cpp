#include "source/mad/local_fabric.hpp"

#include "source/mad/ibnetdisc.hpp"
#include "source/mad/topology_cache.hpp"
#include "source/mad/umad_transport.hpp"

namespace rdmakit {

Sweep read_what_is_possible(const std::function<Sweep(const ReadPlan&)>& read, const ReadPlan& plan) try {
  return read(plan);
} catch (const InactivePort& error) {
  ReadPlan cabling = plan;
  cabling.data = Data::cabling;
  cabling.vendor = VendorData::none;
  Sweep sweep = read(cabling);
  sweep.gaps.push_back({.reason = error.what()});
  return sweep;
}

LiveSettings settings_for(const LocalFabric& fabric, const std::optional<LocalPort>& through) {
  // The first choice stays, so that two sweeps of one run never see two subnets.
  const auto port_for = [wish = fabric.port, through,
                         chosen = std::make_shared<std::optional<LocalPort>>()](Data data) {
    if (*chosen) return **chosen;
    const LocalPort port = through ? *through : choose_local_ports(list_local_ports(), wish).at(0);
    require_smi(port);
    if (data != Data::cabling && !port.is_active()) throw InactivePort(port.text());
    return chosen->emplace(port);
  };
  LiveSettings settings{.mad = fabric.mad, .time_limit = fabric.time_limit};
  settings.connect = [port_for, pkey_index = fabric.pkey_index](Data data) {
    return std::make_unique<UmadTransport>(port_for(data), pkey_index);
  };
  if (!fabric.cache.empty()) {
    settings.cache = [path = fabric.cache] {
      return parse_topology_cache(read_binary_file(path, data_file_limit));
    };
  }
  if (fabric.discovery == DiscoveryMethod::libibnetdisc) {
    settings.discovery = [port_for](Data data, const MadOptions& mad) {
      const LocalPort port = port_for(data);
      require_access(port);
      return discover_with_libibnetdisc(port.for_smps(), mad);
    };
  }
  return settings;
}

}  // namespace rdmakit
