#pragma once

#include <map>

#include "model/cable_plan.hpp"
#include "model/fabric/name_index.hpp"
#include "model/fabric/port_names.hpp"

namespace rdmakit {

/// What one end of a plan's row means on a fabric.
struct NamedEnd {
  /// The same for each end that means this node, however it is spelt.
  std::string key;
  std::string name;  ///< For a node that the fabric lacks.
  PortWords words;
  /// None if the fabric lacks it. Several if they share the name, as the adapters of a host do.
  std::vector<NodeRef> nodes;
  /// If the host is there, and none of its adapters has that name: all of them.
  std::vector<NodeRef> others_of_host;
  bool is_unsettled = false;  ///< The cabling has yet to say which of `nodes` it is.
};

/// Finds the nodes that a plan names, as --nodes would, and a director's chips by their blade.
class PlanNames {
 public:
  explicit PlanNames(const Topology& topology);
  /// Throws UsageError with the cause.
  NamedEnd look_up(const PlannedEnd& end) const;

 private:
  std::vector<NodeRef> nodes_called(const std::string& name) const;
  void find_chip(const std::string& chassis, NamedEnd& named) const;
  void find_adapter(const std::string& host, const std::string& adapter, NamedEnd& named) const;

  NameIndex index_;
  std::map<std::tuple<std::string, unsigned, unsigned>, std::vector<NodeRef>> chips_;
  mutable std::map<std::string, std::vector<NodeRef>> by_name_;
};

}  // namespace rdmakit
