#include "analysis/fabric/counter_rises.hpp"

#include <fmt/format.h>

#include "base/humanize.hpp"
#include "base/text.hpp"
#include "model/delta.hpp"

namespace rdmakit {

std::string CounterRise::text() const {
  std::string words =
      fmt::format("{} {}{}{}", info().name, is_total ? "" : "+", with_commas(count), exact ? "" : " or more");
  if (const auto rate = per_second()) {
    words += *rate >= 1 ? fmt::format(" ({}/s)", human_count(*rate))
                        : fmt::format(" ({}/h)", human_count(*rate * 3600));
  }
  return words;
}

RiseMeter::RiseMeter(const FabricCheck& check) : check_(check) {
  if (check.baseline != nullptr) lookup_.emplace(*check.baseline->topology);
}

Delta<PortCounter> RiseMeter::delta_of(PortRef port) const {
  const PortRef earlier = lookup_ ? lookup_->find(port) : PortRef();
  return {earlier ? &check_.baseline->sample(earlier) : nullptr, check_.fabric.sample(port)};
}

std::vector<CounterRise> RiseMeter::rises(PortRef port) const {
  std::vector<CounterRise> found;
  const Delta delta = delta_of(port);
  delta.for_each([&](PortCounter counter, const Change& change) {
    if (change.count == 0 || describe(counter).info.symptom == Symptom::none) return;
    found.push_back({{change.count, change.is_total, change.is_total ? std::nullopt : delta.seconds()},
                     port,
                     counter,
                     change.exact()});
  });
  return found;
}

bool RiseMeter::was_blind(PortRef port, PortCounter counter) const {
  return delta_of(port)[counter].value_or(Change()).blind;
}

}  // namespace rdmakit
