#include "model/host/drivers.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace rdmakit {
namespace {

struct DriverFacts {
  std::string_view name;
  std::string_view bus_drivers;
  std::string_view hidden;
};

constexpr std::string_view standard_set = "bytes, packets and link errors";
constexpr std::string_view both_sets = "bytes, packets, link errors and device-wide counters";

constexpr std::array<DriverFacts, 12> known_drivers{{
    {"mlx5", "mlx5_core mlx5_core.sf", standard_set},
    {"mlx4", "mlx4_core", both_sets},
    {"efa", "", "device-wide command and error counts"},
    {"bnxt_re", "bnxt_en", ""},
    {"irdma", "ice i40e idpf", ""},
    {"i40iw", "", ""},
    {"ionic", "", ""},
    {"erdma", "", ""},
    {"hfi1", "", both_sets},
    {"qib", "ib_qib", standard_set},
    {"rxe", "", ""},
    {"siw", "", ""},
}};

}  // namespace

std::string rdma_driver_on(std::string_view bus_driver) {
  for (const DriverFacts& driver : known_drivers) {
    const auto names = split(driver.bus_drivers, ' ');
    if (std::find(names.begin(), names.end(), bus_driver) != names.end()) return std::string(driver.name);
  }
  return std::string(bus_driver);
}

std::optional<std::string> rdma_driver_naming(std::string_view device) {
  for (const DriverFacts& driver : known_drivers) {
    if (device.starts_with(driver.name)) return std::string(driver.name);
  }
  return std::nullopt;
}

std::string_view hidden_from_netlink(std::string_view driver) {
  for (const DriverFacts& known : known_drivers) {
    if (known.name == driver) return known.hidden;
  }
  return "any standard or device-wide counters";
}

}  // namespace rdmakit
