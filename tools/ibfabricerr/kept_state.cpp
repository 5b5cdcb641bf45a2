#include "ibfabricerr/kept_state.hpp"

#include "analysis/counters/totals.hpp"
#include "analysis/fabric/comparable.hpp"
#include "model/fabric/subnets.hpp"
#include "store/fabric/state.hpp"

namespace rdmakit::ibfabricerr {

KeptState::KeptState(const SourceOptions& source, const Output& output)
    : source_(source), file_(source.state_file, fabric_state_kind, fabric_state_version, fabric_state_limit) {
  const auto parse = [this](const InputFile& file) {
    SavedFabricState saved = parse_fabric_state(file);
    before_ = std::move(saved.state);
    *book_ = std::move(saved.book);
  };
  existed_ = file_.load(parse, output.warner());
}

void KeptState::let_follow(Sweep& sweep) const {
  require_own_state(before_.last, source_.state_file, sweep);
  // Either would look like a fabric-wide clear, and be counted twice.
  if (sweep.totals) throw UsageError("--state needs raw counters, and this snapshot holds totals");
  if (!source_.from_files.empty() && sweep.counter_time() && sweep.counter_time() < before_.last.time)
    throw UsageError("the snapshot is older than the state");
  follow_subnets(sweep, before_.last);
}

const FabricState& KeptState::advance(const Sweep& sweep) {
  return next_ = advance_state(before_, sweep);
}

void KeptState::save() const {
  file_.save([&](JsonWriter& json) { write_fabric_state(json, next_, *book_); });
}

}  // namespace rdmakit::ibfabricerr
