#pragma once

#include "model/fabric/sweep_builder.hpp"

namespace rdmakit {

/// Where a fact about a node or a port stands. What its own record says wins.
enum class Told { in_own_record, as_far_end };

/// A topology that a file lists node by node. Each cable is then listed from both of its ends, which is
/// how a file that is cut short gives itself away.
class CableList : public SweepBuilder {
 public:
  void set_name(NodeRef node, std::string_view name, Told told);
  /// Takes the LID as the file shows it, which may be 0 or 65535. Nothing means that it shows none.
  void set_lid(PortRef port, std::optional<uint64_t> shown, Told told);
  /// Notes a cable from the record of `near`. Returns false if either port already has another.
  bool add_cable(PortRef near, PortRef far, std::optional<LinkRate> rate);
  /// The same, but a port's second cable becomes a gap.
  void add_cable_or_gap(PortRef near, PortRef far, std::optional<LinkRate> rate, size_t line);
  /// Notes that the node has a record of its own.
  void add_record(NodeRef node);

  /// Says that the file is not the whole fabric. Only the first sign of it becomes a gap.
  void mark_cut_short(std::string_view sign);
  /// Does so if a cable is listed from one end only, or no adapter has a record.
  void look_for_loose_ends();
  /// For when the file is known to list every cable.
  void take_uncabled_ports_for_down();

  /// Gives each switch's LID to all of its ports, and reports the switches and linked adapters that show
  /// none.
  Sweep finish() &&;

 private:
  Selection cable_listed_;
  Selection lid_shown_;
  bool has_adapter_record_ = false;
};

/// "leaf7 port 3", for a gap's reason.
std::string port_in_words(PortRef port);

}  // namespace rdmakit
