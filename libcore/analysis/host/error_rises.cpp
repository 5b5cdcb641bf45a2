#include "analysis/host/error_rises.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "model/host/catalogue.hpp"

namespace rdmakit {

std::vector<ErrorRise> error_rises(const Delta<CounterName>& delta, std::string_view driver) {
  std::vector<ErrorRise> rises;
  delta.for_each([&](const CounterName& counter, const Change& change) {
    if (change.count == 0 || change.is_total) return;
    const CounterInfo* truth = misnamed_counter(driver, counter.group, counter.name);
    rises.push_back(
        {counter.name, truth != nullptr ? truth : describe_counter(counter.group, counter.name), change});
  });
  return rises;
}

std::string to_string(const ErrorRise& rise) {
  return fmt::format("{} +{}{}", rise.name, with_commas(rise.change.count),
                     rise.change.exact() ? "" : " or more");
}

}  // namespace rdmakit
