#include "model/host/counter.hpp"

#include <algorithm>

#include "model/host/catalogue.hpp"

namespace rdmakit {
namespace {

/// Vendors' narrow counters wrap. So do bnxt_re's standard ones, which it cuts from wider counts.
uint8_t wrap_bits_of(std::string_view driver, const Counter& counter) {
  const CounterInfo* info = counter.info;
  if (info == nullptr || info->bits >= 64 || info->type != CounterType::counter) return 0;
  const bool wraps = counter.group == CounterGroup::hardware
                         ? !can_saturate(counter.group, counter.name, info)
                         : driver == "bnxt_re" && is_error(info->symptom);
  return wraps ? static_cast<uint8_t>(info->bits) : 0;
}

bool is_saturated(const Counter& counter) {
  const bool vendors = counter.group == CounterGroup::hardware;
  if (!vendors && counter.value == all_ones(64)) return true;
  return can_saturate(counter.group, counter.name, counter.info) &&
         counter.value == all_ones(vendors ? 32 : counter.info->bits);
}

bool means_no_value(std::string_view driver, const Counter& counter) {
  if (counter.group != CounterGroup::hardware || counter.value != all_ones(64)) return false;
  return driver == "ionic" || drivers_with(counter.name) == std::vector<std::string>{"ionic"};
}

}  // namespace

std::string_view directory_of(CounterGroup group) {
  constexpr std::array<std::string_view, 3> names{"counters", "counters_ext", "hw_counters"};
  return names[static_cast<size_t>(group)];
}

std::string_view to_string(CounterUnit unit) {
  constexpr std::array<std::string_view, 7> names{"events", "packets",      "bytes",  "words",
                                                  "ticks",  "milliseconds", "objects"};
  return names[static_cast<size_t>(unit)];
}

std::optional<Counter> make_counter(std::string_view driver, CounterGroup group, std::string name,
                                    uint64_t value) {
  Counter counter{group, std::move(name), value};
  if (means_no_value(driver, counter)) return std::nullopt;
  counter.info = describe_counter(group, counter.name);
  counter.wrap_bits = wrap_bits_of(driver, counter);
  counter.saturated = counter.wrap_bits == 0 && is_saturated(counter);
  if (const CounterInfo* truth = misnamed_counter(driver, group, counter.name)) counter.info = truth;
  return counter;
}

/// InfiniBand's counters stick at all ones, as do those that hfi1 marks ",32". Other vendors' wrap.
bool can_saturate(CounterGroup group, std::string_view name, const CounterInfo* info) {
  if (group == CounterGroup::hardware) return name.ends_with(",32");
  return group == CounterGroup::standard && info != nullptr && info->bits < 64;
}

const Counter* find_counter(const Counters& counters, CounterGroup group, std::string_view name) {
  const auto found = std::find_if(counters.begin(), counters.end(), [&](const Counter& counter) {
    return counter.group == group && counter.name == name;
  });
  return found != counters.end() ? &*found : nullptr;
}

HostSample error_sample(const Counters& counters) {
  HostSample sample;
  for (const Counter& counter : counters) {
    if (is_error(counter.symptom()))
      sample.set({counter.group, counter.name}, counter.value, counter.saturated, counter.wrap_bits);
  }
  return sample;
}

}  // namespace rdmakit
