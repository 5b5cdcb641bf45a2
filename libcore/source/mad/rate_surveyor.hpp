#pragma once

#include "source/mad/physical_reader.hpp"
#include "source/mad/sweep_memory.hpp"

namespace rdmakit {

/// Carries out a plan's RateSurvey, if it has one. Nodes that need a vendor key drop its queries, and waiting
/// for each would take longer than the sweep. So they are sounded out while their counters are read.
class RateSurveyor {
 public:
  RateSurveyor(MadEngine& engine, SweepBuilder& builder, const ReadPlan& plan);

  /// Once the group's LID is known.
  void sound_out(const PortGroup& group);
  /// Once the counters have been read.
  void run();

 private:
  using RegisterPort = PhysicalReader::RegisterPort;

  /// A switch answers one query at a time, so each has a part in every turn.
  bool has_its_turn(NodeRef node) const { return !turns_ || node->is_switch() || turns_->is_due(node->guid); }
  bool has_its_turn(NodeRef node, uint32_t local_port) const;
  bool is_suspect(PortRef port, const PhysicalLayer& layer) const;
  std::vector<PortGroup> groups_to_read() const;
  void ask_in_passing(const PortGroup& group);
  bool is_answered();
  void read_rates(PhysicalReader& reader, const PortGroup& group);
  void drop_sound_ports(PhysicalLayer& layer) const;

  MadEngine& engine_;
  SweepBuilder& builder_;
  const RateSurvey* survey_;
  std::optional<SweepMemory> turns_;
  SteadyTime start_;
  std::optional<SteadyTime> first_asked_;
  std::map<Lid, std::optional<GeneralInfo>> replies_;  ///< Nothing for a refusal.
  bool has_any_answered_ = false;
  std::vector<RegisterPort> found_;
};

}  // namespace rdmakit
