#pragma once

#include "cli/fabric/fabric_options.hpp"
#include "cli/output.hpp"
#include "model/fabric/settings.hpp"
#include "source/mad/live_fabric.hpp"
#include "source/mad/umad_port.hpp"

namespace rdmakit {

/// Gives fabrics, live or saved, named and selected as the options say.
class FabricSession {
 public:
  /// Reads the name map. The fabric is not touched before the first sweep.
  FabricSession(const FabricOptions& options, const Output& output);
  FabricSession(const FabricSession&) = delete;
  FabricSession& operator=(const FabricSession&) = delete;

  Fabric sweep(Details details) { return look(true, details); }
  Fabric topology() { return look(false, Details::none); }
  /// A snapshot, or the text of ibqueryerrors or ibnetdiscover.
  Fabric load(const std::string& path) const;
  void name_and_select(Fabric& fabric) const;

  LiveFabric& live() { return live_; }
  /// With the deadline counted from now.
  MadOptions mad_options() const;
  /// For when the fabric is known to have changed since the cache was written.
  void forget_cache() { options_.cache.clear(); }
  /// For when the terminal is in use for something else.
  void hide_progress() { show_progress_ = false; }

 private:
  Fabric look(bool read_counters, Details details);

  FabricOptions options_;
  NameMap names_;
  std::optional<LocalPort> local_port_;
  LiveFabric live_;
  bool show_progress_ = true;
};

/// Throws Failure if names or GUIDs were asked for and none of them is in the fabric.
void require_a_match(const Fabric& fabric);

}  // namespace rdmakit
