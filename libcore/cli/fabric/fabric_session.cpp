#include "cli/fabric/fabric_session.hpp"

#include <unistd.h>

#include <algorithm>

#include "analysis/fabric/gaps.hpp"
#include "analysis/fabric/naming.hpp"
#include "base/text.hpp"
#include "source/mad/ibnetdisc.hpp"
#include "source/mad/topology_cache.hpp"
#include "source/saved/saved_fabric.hpp"
#include "source/settings/settings_files.hpp"

namespace rdmakit {
namespace {

NameMap load_name_map(const std::string& path, const Output& output) {
  constexpr const char* default_path = "/etc/rdma/ib-node-name-map";
  if (!path.empty()) return parse_name_map(read_text_file(path, name_map_limit));
  if (access(default_path, F_OK) != 0) return {};
  try {
    return parse_name_map(read_text_file(default_path, name_map_limit));
  } catch (const UsageError& error) {
    // Nobody asked for this file, so it must not stop the run.
    output.warn(fmt::format("{}; going on without it", error.what()));
    return {};
  }
}

}  // namespace

FabricSession::FabricSession(const FabricOptions& options, const Output& output)
    : options_(options),
      names_(load_name_map(options.name_map, output)),
      live_([this] { return std::make_unique<UmadTransport>(*local_port_, options_.pkey_index); }) {}

MadOptions FabricSession::mad_options() const {
  MadOptions mad = options_.mad;
  if (options_.deadline) mad.deadline = SteadyClock::now() + steady_duration(*options_.deadline);
  return mad;
}

Fabric FabricSession::look(bool read_counters, Details details) {
  SweepPlan plan{mad_options(), read_counters, details};
  Fabric cached;
  if (!options_.cache.empty()) {
    cached = parse_topology_cache(read_binary_file(options_.cache, topology_cache_limit));
    plan.topology = [&](const MadOptions&) { return std::move(cached); };
    plan.topology_is_old = true;
  } else if (options_.discovery == DiscoveryMethod::libibnetdisc) {
    plan.topology = [this](const MadOptions& mad) {
      require_access(*local_port_);
      return discover_with_libibnetdisc(*local_port_, mad);
    };
  }
  if (!local_port_ && (read_counters || options_.cache.empty())) {
    local_port_ = choose_local_port(options_.adapter, options_.port);
    if (read_counters && local_port_->state < PortState::armed) {
      throw Failure(
          "no subnet manager has activated port {}, so counters cannot be read; start one, such as opensm "
          "('ibfabricerr links' works without)",
          local_port_->text());
    }
  }
  if (!options_.selection.everything()) plan.select = [this](Fabric& fabric) { name_and_select(fabric); };
  ProgressLine progress;
  plan.on_progress = [&, start = SteadyClock::now()](size_t nodes) {
    if (!show_progress_ || !progress.due()) return;
    progress.show(fmt::format("Sweeping: {} found in {:.0f} s", counted(nodes, "node"),
                              Seconds(SteadyClock::now() - start).count()));
  };
  Fabric fabric = live_.sweep(plan);
  if (!plan.select) apply_names(fabric, names_);
  tidy_gaps(fabric);
  return fabric;
}

Fabric FabricSession::load(const std::string& path) const {
  Fabric fabric = parse_saved_fabric(read_text_file(path, saved_fabric_limit));
  name_and_select(fabric);
  tidy_gaps(fabric);
  return fabric;
}

void FabricSession::name_and_select(Fabric& fabric) const {
  apply_names(fabric, names_);
  apply_selection(fabric, options_.selection);
}

void require_a_match(const Fabric& fabric) {
  const auto& ports = fabric.ports();
  if (std::any_of(ports.begin(), ports.end(), [](const FabricPort& port) { return port.selected; })) return;
  for (const Gap& gap : fabric.gaps) {
    if (gap.kind == GapKind::not_found && fabric.whole) {
      throw Failure(
          "{} is not on the fabric, or does not answer; 'ibfabricerr links -v' lists the names and GUIDs",
          gap.name);
    }
  }
}

}  // namespace rdmakit
