#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "analysis/host/rules.hpp"
#include "model/host/pcie.hpp"

/// What the files that word a host's findings share.
namespace rdmakit {

using HostMeasurement = Measurement<HostEnd>;

struct Sentences {
  std::string evidence;
  std::string advice;  ///< Empty for the rule's own.
};

/// A finding's measurements by name. One that it lacks is blank.
class Measured {
 public:
  explicit Measured(const HostFinding& finding) : all_(finding.measurements) {}

  const HostMeasurement& operator[](std::string_view name) const {
    const auto found = std::find_if(all_.begin(), all_.end(),
                                    [&](const HostMeasurement& each) { return each.name == name; });
    return found != all_.end() ? *found : blank_;
  }
  std::string text(std::string_view name) const { return (*this)[name].value.text(); }
  std::string limit(std::string_view name) const { return (*this)[name].limit.text(); }
  uint64_t count(std::string_view name) const {
    return static_cast<uint64_t>((*this)[name].value.number().value_or(0));
  }
  uint64_t count_limit(std::string_view name) const {
    return static_cast<uint64_t>((*this)[name].limit.number().value_or(0));
  }
  bool is_true(std::string_view name) const { return (*this)[name].value == Value(true); }

  PcieLink pcie(Value HostMeasurement::*side) const {
    PcieLink link;
    if (const auto speed = ((*this)["pcie_gts"].*side).number())
      link.gigatransfers = static_cast<double>(*speed);
    if (const auto width = ((*this)["pcie_width"].*side).number()) link.width = static_cast<unsigned>(*width);
    return link;
  }

 private:
  const std::vector<HostMeasurement>& all_;
  HostMeasurement blank_;
};

/// "mlx5_0/1, mlx5_1/1", cut short if there are many.
std::string members_text(const HostFinding& finding);

/// For the rules of the Ethernet side.
Sentences word_ethernet_finding(const HostFinding& finding);

}  // namespace rdmakit
