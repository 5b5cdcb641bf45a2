#include "model/host/catalogue.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "model/host/vendors/tables.hpp"

namespace rdmakit {
namespace {

struct ExtendedFile {
  std::string_view name;
  PortCounter counter;
};

/// Older vendor kernels keep the 64-bit forms of the traffic counters in counters_ext/.
constexpr std::array<ExtendedFile, 8> extended_files{{
    {"port_xmit_data_64", PortCounter::xmit_data},
    {"port_rcv_data_64", PortCounter::rcv_data},
    {"port_xmit_packets_64", PortCounter::xmit_packets},
    {"port_rcv_packets_64", PortCounter::rcv_packets},
    {"port_unicast_xmit_packets", PortCounter::unicast_xmit_packets},
    {"port_unicast_rcv_packets", PortCounter::unicast_rcv_packets},
    {"port_multicast_xmit_packets", PortCounter::multicast_xmit_packets},
    {"port_multicast_rcv_packets", PortCounter::multicast_rcv_packets},
}};

constexpr CounterInfo receive_discards =
    vendors::packets("port_rcv_discards", "Inbound packets dropped because the port was down or congested.",
                     vendors::port_drop);

constexpr CounterInfo lifespan{.name = "lifespan",
                               .unit = CounterUnit::milliseconds,
                               .meaning = "How long the kernel reuses a reading of hw_counters.",
                               .type = CounterType::setting};

struct DriverTable {
  std::string_view driver;
  vendors::Table counters;
};

/// qib is not here: it has only the standard counters.
std::array<DriverTable, 9> driver_tables() {
  using namespace vendors;
  return {{{"mlx5", mlx5()},
           {"mlx4", mlx4()},
           {"efa", efa()},
           {"bnxt_re", bnxt_re()},
           {"irdma", irdma()},
           {"ionic", ionic()},
           {"erdma", erdma()},
           {"hfi1", hfi1()},
           {"rxe", rxe()}}};
}

const CounterInfo* find_exactly(std::string_view name) {
  static const auto index = [] {
    std::unordered_map<std::string_view, const CounterInfo*> entries{{lifespan.name, &lifespan}};
    for (const DriverTable& table : driver_tables()) {
      for (const CounterInfo& info : table.counters) entries.emplace(info.name, &info);
    }
    return entries;
  }();
  const auto found = index.find(name);
  return found != index.end() ? found->second : nullptr;
}

const CounterInfo* find_hardware_counter(std::string_view name) {
  if (name.starts_with("vport_")) name.remove_prefix(6);  // mlx5's copy for a VF's representor.
  if (name.ends_with(",32")) name.remove_suffix(3);
  if (const CounterInfo* info = find_exactly(name)) return info;
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return stem != name ? find_exactly(std::string(stem).append(vendors::any_number)) : nullptr;
}

}  // namespace

std::optional<PortCounter> standard_counter(CounterGroup group, std::string_view name) {
  if (group == CounterGroup::standard && !name.empty()) {
    for (const PortCounterInfo& counter : port_counters()) {
      if (counter.sysfs_name == name) return counter.id;
    }
  } else if (group == CounterGroup::extended) {
    for (const ExtendedFile& file : extended_files) {
      if (file.name == name) return file.counter;
    }
  }
  return std::nullopt;
}

const CounterInfo* describe_counter(CounterGroup group, std::string_view name) {
  if (group == CounterGroup::hardware) return find_hardware_counter(name);
  if (const auto counter = standard_counter(group, name)) return &describe(*counter).info;
  return name == receive_discards.name ? &receive_discards : nullptr;
}

const CounterInfo* misnamed_counter(std::string_view driver, CounterGroup group, std::string_view name) {
  const bool counts_discards =
      driver == "bnxt_re" && group == CounterGroup::standard && name == "port_rcv_constraint_errors";
  return counts_discards ? &receive_discards : nullptr;
}

std::vector<std::string> drivers_with(std::string_view name) {
  std::vector<std::string> drivers;
  const CounterInfo* wanted = find_hardware_counter(name);
  if (wanted == nullptr) return drivers;
  for (const DriverTable& table : driver_tables()) {
    const auto same = [&](const CounterInfo& info) { return info.name == wanted->name; };
    if (std::any_of(table.counters.begin(), table.counters.end(), same)) drivers.emplace_back(table.driver);
  }
  return drivers;
}

std::vector<CatalogueEntry> catalogue_entries() {
  std::vector<CatalogueEntry> entries;
  for (const PortCounterInfo& counter : port_counters()) {
    const std::string_view name = counter.sysfs_name.empty() ? counter.info.name : counter.sysfs_name;
    entries.push_back({CounterGroup::standard, name, &counter.info});
  }
  entries.push_back({CounterGroup::standard, receive_discards.name, &receive_discards});
  for (const ExtendedFile& file : extended_files) {
    entries.push_back({CounterGroup::extended, file.name, &describe(file.counter).info});
  }
  entries.push_back({CounterGroup::hardware, lifespan.name, &lifespan});
  for (const DriverTable& table : driver_tables()) {
    for (const CounterInfo& info : table.counters) {
      if (find_exactly(info.name) == &info) entries.push_back({CounterGroup::hardware, info.name, &info});
    }
  }
  return entries;
}

std::vector<CatalogueEntry> catalogue_with_ethernet() {
  std::vector<CatalogueEntry> entries = catalogue_entries();
  for (const EthernetCounterInfo& counter : ethernet_counters())
    entries.push_back({CounterGroup::hardware, counter.info.name, &counter.info, &counter});
  for (const NativeCounter& native : native_ethernet_counters()) {
    const EthernetCounterInfo& counter = describe(native.key.counter);
    if (counter.scope != EthernetScope::congestion && native.name != counter.info.name)
      entries.push_back({CounterGroup::hardware, native.name, &counter.info, &counter});
  }
  return entries;
}

bool is_error_counter(CounterGroup group, std::string_view name) {
  const CounterInfo* info = describe_counter(group, name);
  return info != nullptr && is_error(info->symptom);
}

}  // namespace rdmakit
