#pragma once

#include <optional>

#include "model/sample.hpp"

namespace rdmakit {

/// What became of one counter between two readings.
struct Change {
  uint64_t count = 0;  ///< How far it rose, at least.
  /// There is no earlier reading, so `count` is all that the counter holds, and its age is unknown.
  bool is_total = false;
  bool stuck = false;  ///< It stopped at its largest value, so more may have happened.
  bool blind = false;  ///< It was stuck from the start, so nothing is known of the interval.
  /// It fell, so it was cleared or its chip restarted. This is what it held; `count` is what it holds now.
  std::optional<uint64_t> cleared_from;

  bool exact() const { return !stuck && !cleared_from; }
};

/// The only place where counters are subtracted.
constexpr Change change_between(std::optional<CounterReading> before, CounterReading after) {
  if (!before) return {.count = after.value, .is_total = true, .stuck = after.saturated};
  const bool fell = after.value < before->value;
  if (after.wrap_bits != 0) {
    if (!fell) return {.count = after.value - before->value};
    // A fall is a wrap if that is the short way round. Otherwise the driver has started again.
    const uint64_t range = uint64_t{1} << after.wrap_bits;
    const uint64_t fall = before->value - after.value;
    if (before->value < range && fall > range / 2) return {.count = range - fall};
    return {.count = after.value, .cleared_from = before->value};
  }
  // A saturated reading is a lower bound. Beside a wider twin's reading, it proves no fall and no rise.
  if (fell ? after.saturated : before->saturated) {
    return {
        .count = after.saturated && !fell ? after.value - before->value : 0, .stuck = true, .blind = true};
  }
  if (fell) return {.count = after.value, .cleared_from = before->value};
  return {.count = after.value - before->value, .stuck = after.saturated};
}

/// Two samples of one subject. Rises, totals and rates all come from it. It refers to the samples.
template <class Key>
class Delta {
 public:
  /// Without an earlier sample, every change is a total.
  Delta(const Sample<Key>* before, const Sample<Key>& after) : before_(before), after_(&after) {}

  /// Nothing for a counter that the later sample lacks.
  std::optional<Change> operator[](const Key& key) const {
    const auto now = after_->reading(key);
    if (!now) return std::nullopt;
    return change_between(before_ != nullptr ? before_->reading(key) : std::nullopt, *now);
  }
  /// Calls `visit(key, change)` for each counter of the later sample.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const auto& entry : after_->entries()) {
      if (!entry.known) continue;
      visit(entry.key, change_between(before_ != nullptr ? before_->reading(entry.key) : std::nullopt,
                                      {entry.value, entry.saturated, entry.wrap_bits}));
    }
  }
  std::optional<double> seconds() const {
    return before_ != nullptr ? seconds_between(before_->time, after_->time) : std::nullopt;
  }

 private:
  const Sample<Key>* before_;
  const Sample<Key>* after_;
};

}  // namespace rdmakit
