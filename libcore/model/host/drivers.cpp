#include "model/host/drivers.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace rdmakit {
namespace {

/// Where the rate in a port's sysfs file comes from.
enum class RateOrigin {
  link,
  netdev,  ///< The netdev's speed, forced into the nearest InfiniBand rate that the kernel knew.
  efa,
};

struct DriverFacts {
  std::string_view name;
  std::string_view bus_drivers;
  std::string_view hidden;
  RateOrigin rate = RateOrigin::link;
};

constexpr std::string_view standard_set = "bytes, packets and link errors";
constexpr std::string_view both_sets = "bytes, packets, link errors and device-wide counters";
constexpr std::string_view device_set = "device-wide command and error counts";

constexpr std::array<DriverFacts, 13> known_drivers{{
    {"mlx5", "mlx5_core mlx5_core.sf", standard_set},
    {"mlx4", "mlx4_core", both_sets},
    {"efa", "", device_set, RateOrigin::efa},
    {"bnxt_re", "bnxt_en", "", RateOrigin::netdev},
    {"irdma", "ice i40e idpf", "", RateOrigin::netdev},
    {"i40iw", "", "", RateOrigin::netdev},
    {"ionic", "", "", RateOrigin::netdev},
    {"erdma", "", ""},
    {"hfi1", "", both_sets},
    {"qib", "ib_qib", standard_set},
    {"mana", "", device_set, RateOrigin::netdev},
    {"rxe", "", "", RateOrigin::netdev},
    {"siw", "", "", RateOrigin::netdev},
}};

RateOrigin rate_origin_of(std::string_view driver) {
  for (const DriverFacts& known : known_drivers) {
    if (known.name == driver) return known.rate;
  }
  return RateOrigin::link;
}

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

bool netlink_hides_port_errors(std::string_view driver) {
  const std::string_view hidden = hidden_from_netlink(driver);
  return !hidden.empty() && hidden != device_set;
}

bool efa_always_reports_filler(std::string_view module_version) {
  return natural_less(module_version, "2.13");
}

bool may_have_no_rate(std::string_view driver) {
  return driver == "mana";
}

bool takes_rate_from_netdev(std::string_view driver) {
  return rate_origin_of(driver) == RateOrigin::netdev;
}

bool has_doubtful_ethernet_rate(std::string_view driver) {
  return driver == "mlx5";
}

bool has_provider_of_its_name(std::string_view driver) {
  return std::ranges::count(known_drivers, driver, &DriverFacts::name) > 0 && driver != "hfi1" &&
         driver != "qib" && driver != "i40iw";
}

bool needs_vendors_provider(std::string_view driver, unsigned abi_version) {
  return driver == "bnxt_re" && abi_version > 1;
}

RateTrust trust_in_rate(std::string_view driver, std::optional<double> gbps) {
  constexpr double filler = 100;    // EFA's and mana's default, and before Linux 6.6 anything above 40.
  constexpr double no_speed = 2.5;  // A netdev that tells no speed, or 1 Gb/s at most.
  constexpr double efa_ceiling = 400;
  switch (rate_origin_of(driver)) {
    case RateOrigin::netdev:
      if (!gbps) return may_have_no_rate(driver) ? RateTrust::made_up : RateTrust::exact;
      return gbps == filler || gbps == no_speed ? RateTrust::made_up : RateTrust::exact;
    case RateOrigin::efa:
      return gbps == filler || gbps == efa_ceiling ? RateTrust::unconfirmed : RateTrust::exact;
    case RateOrigin::link:
      break;
  }
  return RateTrust::exact;
}

}  // namespace rdmakit
