#pragma once

#include <array>
#include <map>
#include <memory>

#include "model/fabric/physical.hpp"
#include "source/saved/cable_list.hpp"
#include "source/saved/csv_table.hpp"

namespace rdmakit {

/// Puts a sweep together from the rows of ibdiagnet's tables, which may come in any order.
class IbdiagnetFabric {
 public:
  void read_run_info(const CsvTable& row);
  void read_node(const CsvTable& row);
  void read_node_info(const CsvTable& row);
  void read_temperature(const CsvTable& row);
  void read_chassis_label(const CsvTable& row);
  void read_switch(const CsvTable& row);
  void read_port(const CsvTable& row);
  void read_label(const CsvTable& row);
  void read_link(const CsvTable& row);
  /// Call it with the heading, before the rows go to read_counters() or read_rises().
  void find_counter_columns(const CsvTable& table);
  void read_counters(const CsvTable& row);
  void read_rises(const CsvTable& row);
  void read_bit_errors(const CsvTable& row);
  void read_manager(const CsvTable& row);
  void read_partition(const CsvTable& row);
  void read_error(const CsvTable& row);

  CableList& cables() { return cables_; }
  bool has_counters() const { return !counted_.empty(); }
  Sweep finish();

 private:
  struct CounterColumns {
    std::optional<size_t> narrow;
    std::optional<size_t> wide;
  };
  /// What is kept aside until it is known whether the node or the port exists.
  struct NodeExtras {
    std::optional<uint64_t> uptime_seconds;
    std::unique_ptr<NodeReadings> readings;  ///< Large, and a file may list many nodes without any.
    PortNumber port_count = 0;
    bool has_enhanced_port_0 = false;
    std::optional<Port> port_0;
  };

  NodeExtras& extras_of(const CsvTable& row);
  NodeReadings& readings_in(const CsvTable& row);
  void complete_node(NodeRef node);
  void complete_managers();
  void report_unread_ports();

  CableList cables_;
  PhysicalLayer physical_;
  std::map<Guid, NodeExtras> extras_;
  std::map<std::pair<Guid, PortNumber>, std::string> labels_;
  std::map<std::pair<Guid, PortNumber>, PartitionTable> partitions_;
  Selection enforcing_;
  std::array<CounterColumns, port_counter_count> counter_columns_;
  Selection counted_;
  bool has_links_ = false;
  bool has_counter_section_ = false;
  bool has_bad_link_ = false;
};

}  // namespace rdmakit
