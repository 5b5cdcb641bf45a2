#pragma once

#include <map>
#include <set>

#include "analysis/plan/plan_names.hpp"
#include "model/fabric/hosts.hpp"
#include "model/problem.hpp"

namespace rdmakit {

struct PlanRow {
  const PlannedCable* cable = nullptr;
  std::array<NamedEnd, 2> ends;
  bool is_left_out = false;
};

/// A node of the plan.
struct PlanDevice {
  NodeRef node;                   ///< On the fabric.
  bool has_another_name = false;  ///< There.
  bool is_any_adapter = false;    ///< The plan would have taken another adapter of its host in this place.
  std::vector<std::pair<PlanRow*, size_t>> ends;
  NodeRef planned;

  const NamedEnd& first_end() const { return ends[0].first->ends[ends[0].second]; }
};

/// A plan whose names have been looked up on a fabric.
class NamedPlan {
 public:
  NamedPlan(const CablePlan& plan, const Topology& topology);

  void leave_out(PlanRow& row, const std::string& cause);
  void add_problem(const PlanRow& row, const std::string& cause);
  PortRef port_on_fabric(const NamedEnd& end) const;
  /// Where the cable from the row's other end really leads.
  PortRef port_in_place_of(const PlanRow& row, size_t side) const;

  std::vector<PlanRow> rows;
  std::map<std::string, PlanDevice> devices;  ///< By NamedEnd::key.
  std::set<NodeRef> claimed;                  ///< The nodes that are a device of the plan.
  std::multimap<std::pair<size_t, size_t>, Problem> problems;

 private:
  void settle_shared_names();

  const CablePlan& plan_;
};

}  // namespace rdmakit
