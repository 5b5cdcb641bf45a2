#pragma once

#include <map>
#include <memory>
#include <string>

#include "source/mad/local_fabric.hpp"

namespace rdmakit {

/// The subnets that this host's ports lead to. Each is swept once, through the first port that is on it, and
/// goes by that port's adapter.
class LiveSubnets : public Source {
 public:
  explicit LiveSubnets(LocalFabric fabric) : fabric_(std::move(fabric)) {}

  Sweep read(const ReadPlan& plan) override { return read(plan, {}); }
  /// A subnet that cannot be read is a gap, unless that holds for all. `on_progress` hears of one of them.
  Sweep read(const ReadPlan& plan, const OnProgress& on_progress);
  /// The one that the last sweep came through, if that had only one subnet.
  LiveSource& only_source() { return *first_source_; }

 private:
  LiveSource& source_for(const LocalPort& port);

  LocalFabric fabric_;
  /// The first choice stays, so that two sweeps of one run never see different subnets.
  std::vector<LocalPort> ports_;
  std::map<std::string, std::unique_ptr<LiveSource>> sources_;  ///< By the port that sends its SMPs.
  LiveSource* first_source_ = nullptr;
};

}  // namespace rdmakit
