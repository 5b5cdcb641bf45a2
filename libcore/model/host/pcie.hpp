#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace rdmakit {

struct PcieLink {
  std::optional<double> gigatransfers;  ///< Per second and lane.
  std::optional<unsigned> width;

  /// What is left for data after line coding.
  std::optional<double> gbps() const;
  bool is_slower_than(const PcieLink& other) const {
    return gigatransfers && gigatransfers < other.gigatransfers;
  }
  bool is_narrower_than(const PcieLink& other) const { return width && width < other.width; }
  bool is_below(const PcieLink& other) const { return is_slower_than(other) || is_narrower_than(other); }
};
/// "Gen4 x16"; empty if nothing is known.
std::string to_string(const PcieLink& link);

/// What a function's advanced error reporting (AER) has counted since the boot.
struct PcieErrors {
  uint64_t corrected = 0;
  uint64_t non_fatal = 0;
  uint64_t fatal = 0;
};

/// One link on the way from an adapter to the root: a root or downstream port, and what is plugged into it.
struct PcieHop {
  std::optional<std::string> device;  ///< The PCI address of the adapter, or of a switch's upstream port.
  std::optional<std::string> bridge;
  PcieLink current;
  PcieLink device_max;
  PcieLink bridge_max;

  /// The lower of the two ends' maxima. An end that tells nothing sets no limit.
  PcieLink possible() const;
  bool is_degraded() const { return current.is_below(possible()); }
};

}  // namespace rdmakit
