#include "ibfabricerr/inputs.hpp"

#include "analysis/fabric/comparable.hpp"
#include "analysis/fabric/totals.hpp"
#include "cli/fabric/sources.hpp"
#include "source/settings/settings_files.hpp"
#include "store/fabric/state.hpp"

namespace rdmakit::ibfabricerr {

Plan counter_plan(const Settings& settings, const Output& output) {
  // infiniband-exporter's dashboards expect the details of ports that have errors.
  const Data data = settings.details           ? Data::details
                    : settings.exporter_compat ? Data::details_of_errors
                                               : Data::counters;
  return plan_for(settings.fabric, data, output);
}

Thresholds load_thresholds(const Settings& settings) {
  if (settings.threshold_file.empty()) return {};
  return parse_thresholds(read_text_file(settings.threshold_file));
}

KeptState::KeptState(const Settings& settings, const Output& output)
    : settings_(settings),
      file_(settings.state_file, fabric_state_kind, fabric_state_version, fabric_state_limit) {
  existed_ = file_.load([this](const InputFile& file) { state_ = parse_fabric_state(file); },
                        [&](const std::string& warning) { output.warn(warning); });
}

FabricState KeptState::advanced_by(const Sweep& sweep) const {
  require_own_state(state_.last, settings_.state_file, sweep);
  // Either would look like a fabric-wide clear, and be counted twice.
  if (sweep.totals) throw UsageError("--state needs raw counters, and this snapshot holds totals");
  if (!settings_.from_file.empty() && sweep.counter_time() && sweep.counter_time() < state_.last.time)
    throw UsageError("the snapshot is older than the state");
  return advance_state(state_, sweep);
}

void KeptState::save(const FabricState& state) const {
  file_.save([&](JsonWriter& json) { write_fabric_state(json, state); });
}

}  // namespace rdmakit::ibfabricerr
