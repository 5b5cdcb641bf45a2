#pragma once

#include "ibfabricerr/readings.hpp"
#include "unit/scratch.hpp"
#include "unit/support/aged_fabric.hpp"

namespace rdmakit::testing {

/// An aged fabric, and a timer that keeps its events and faults as `record` does.
class Watcher {
 public:
  explicit Watcher(unsigned seed = 1, Shape shape = {.rails = 2, .hosts_per_leaf = 4, .spines = 2});

  /// One sweep after each step. The counters of the `unread` nodes do not answer.
  void watch(unsigned sweeps = 1, std::chrono::seconds step = std::chrono::minutes(1));
  /// "status rule place" for each fault, with why it was closed.
  std::vector<std::string> faults() const;
  std::vector<std::string> hosts_to_drain() const;

  AgedFabric fabric;
  std::set<NodeRef> unread;
  std::vector<Acknowledgement> known;
  const std::shared_ptr<FaultBook> book = std::make_shared<FaultBook>();
  std::vector<Event> events;

 private:
  Scratch scratch_;
  std::shared_ptr<History> history_;
  std::optional<FabricState> state_;
  Places to_drain_;
};

}  // namespace rdmakit::testing
