#include "analysis/fabric/counter_rises.hpp"

#include <fmt/format.h>

#include "analysis/counter_change.hpp"
#include "base/humanize.hpp"
#include "base/text.hpp"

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
  if (check.baseline != nullptr) lookup_.emplace(check.baseline->last);
}

std::vector<CounterRise> RiseMeter::rises(const FabricPort& port) const {
  std::vector<CounterRise> found;
  const FabricPort* earlier = before(port);
  for (const PortCounterInfo& counter : port_counters()) {
    const auto value = port.counters[counter.id];
    if (!value || counter.info.symptom == Symptom::none) continue;
    const auto old = earlier != nullptr ? earlier->counters[counter.id] : std::nullopt;
    const CounterChange change =
        counter_change({old.value_or(0)}, {*value, port.counters.saturated(counter.id)});
    if (change.at_least == 0) continue;
    const auto seconds =
        old ? seconds_between(check_.baseline->read_time(*earlier), check_.fabric.time) : std::nullopt;
    found.push_back({{change.at_least, !old, seconds}, &port, counter.id, change.exact});
  }
  return found;
}

bool RiseMeter::was_blind(const FabricPort& port, PortCounter counter) const {
  const FabricPort* earlier = before(port);
  return port.counters.saturated(counter) && earlier != nullptr && earlier->counters.saturated(counter);
}

}  // namespace rdmakit
