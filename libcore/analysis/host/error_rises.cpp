#include "analysis/host/error_rises.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace rdmakit {

std::vector<ErrorRise> error_rises(const Counters& before, const Counters& after) {
  std::vector<ErrorRise> rises;
  for (const Counter& now : after) {
    const Counter* then = is_error(now.symptom()) ? find_counter(before, now.group, now.name) : nullptr;
    if (then == nullptr) continue;
    const CounterChange change = counter_change({then->value, then->saturated}, {now.value, now.saturated});
    if (change.at_least > 0) rises.push_back({now.name, now.info, change});
  }
  return rises;
}

std::string to_string(const ErrorRise& rise) {
  return fmt::format("{} +{}{}", rise.name, with_commas(rise.change.at_least),
                     rise.change.exact ? "" : " or more");
}

}  // namespace rdmakit
