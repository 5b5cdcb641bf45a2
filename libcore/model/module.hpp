#pragma once

#include <optional>
#include <string>
#include <vector>

// What a transceiver tells of itself, to a switch or to a host. Lengths, degrees and decibels are exact to a
// hundredth.
namespace rdmakit {

double to_hundredths(double value);

constexpr size_t most_lanes = 8;
/// What a lane without any light reads.
constexpr double dark_dbm = -40;
double dbm_of_microwatts(double microwatts);

/// Where a module raises its own alarm.
struct AlarmLimits {
  double low = 0;
  double high = 0;
  bool operator==(const AlarmLimits&) const = default;
};
/// These give nothing for limits that cannot be meant, such as the zeros of a module that has none.
std::optional<AlarmLimits> light_limits(std::optional<double> low_dbm, std::optional<double> high_dbm);
std::optional<double> heat_limit(std::optional<double> celsius);
std::optional<double> possible_celsius(std::optional<double> celsius);

/// The light that a module receives, or sends.
struct Light {
  std::vector<double> dbm;  ///< By lane of the port. Empty if it is not measured.
  std::optional<AlarmLimits> limits;
  bool operator==(const Light&) const = default;
};

/// A transceiver, or the plug at one end of a cable.
struct Module {
  std::string vendor;
  std::string part_number;
  std::string serial;
  std::optional<bool> is_optical;
  std::optional<double> length_m;
  std::optional<double> celsius;
  std::optional<double> highest_celsius;
  Light received;
  Light sent;

  bool operator==(const Module&) const = default;
};

}  // namespace rdmakit
