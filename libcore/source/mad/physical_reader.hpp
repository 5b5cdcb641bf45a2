#pragma once

#include <deque>
#include <set>

#include "model/fabric/addresses.hpp"
#include "model/fabric/sweep_builder.hpp"
#include "source/mad/engine.hpp"
#include "source/source.hpp"

namespace rdmakit {

/// Reads NVIDIA's registers, as the engine runs. It sends only Get. What a node does not offer stays absent.
class PhysicalReader {
 public:
  struct Target;
  /// A port with the number by which its node's registers know it.
  struct RegisterPort {
    Target* target = nullptr;
    PortRef port;
    uint32_t local_port = 0;
  };
  /// The ports behind one LID.
  struct Target {
    PortGroup ports;
    NodeRef node;
    bool offers_registers = false;
    std::set<PortRef> unmapped;
    unsigned mapping_failures = 0;
    std::function<bool(uint32_t local_port)> skips;  ///< Optional: for a switch of which any part will do.
    std::function<void(const RegisterPort&)> on_found;
  };

  PhysicalReader(MadEngine& engine, SweepBuilder& builder) : engine_(engine), builder_(builder) {}

  /// With the node's uptime.
  void read_all(const PortGroup& ports, VendorData wanted);

  Target& add_target(const PortGroup& ports);
  void read_general_info(Target& target, std::function<void(const GeneralInfo&)> take);
  void find_ports(Target& target, std::function<void(const RegisterPort&)> on_found);
  void read_bit_errors(const RegisterPort& at);
  void read_fec_mode(const RegisterPort& at);
  /// Its module, and why its link last went down.
  void read_cable(const RegisterPort& at);

  /// Makes gaps of the queries that failed and were not merely refused.
  void report_failures();
  PhysicalLayer& layer() { return layer_; }

 private:
  /// `take` gets the value. `otherwise` hears of anything else, and whether that was a refusal.
  template <class Value, class Take>
  void ask(Target& target, const Attribute<Value>& attribute, uint32_t index, Take take,
           std::function<void(bool was_refused)> otherwise = {});
  void read_chassis(Target& target);
  void map_ports(Target& target, uint32_t local_port);
  void read_module(Target& target, PortRef port, uint32_t local_port, const Module& module);

  MadEngine& engine_;
  SweepBuilder& builder_;
  std::deque<Target> targets_;
  PhysicalLayer layer_;
  std::map<NodeRef, MadResult> first_failures_;
};

/// Asks NVIDIA's selected nodes for all that is wanted.
void read_physical_layer(MadEngine& engine, SweepBuilder& builder, VendorData wanted);

}  // namespace rdmakit
