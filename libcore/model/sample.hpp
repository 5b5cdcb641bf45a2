#pragma once

#include <algorithm>
#include <optional>
#include <type_traits>
#include <vector>

#include "base/clock.hpp"
#include "model/counter_reading.hpp"

namespace rdmakit {

/// The counters of one subject, such as a port, and when they were read. What was not read is absent.
/// `Key` names a counter, and is ordered.
template <class Key>
class Sample {
 public:
  struct Entry {
    uint64_t value = 0;
    Key key{};
    bool known = false;
    bool saturated = false;
    bool invalid = false;  ///< The subject gave a value that cannot be a count.
    uint8_t wrap_bits = 0;
  };

  std::optional<WallTime> time;

  std::optional<CounterReading> reading(const Key& key) const {
    const Entry* entry = find(key);
    if (entry == nullptr || !entry->known) return std::nullopt;
    return CounterReading{entry->value, entry->saturated, entry->wrap_bits};
  }
  std::optional<uint64_t> operator[](const Key& key) const {
    const auto found = reading(key);
    return found ? std::optional(found->value) : std::nullopt;
  }
  bool saturated(const Key& key) const { return reading(key).value_or(CounterReading()).saturated; }
  bool invalid(const Key& key) const { return find(key) != nullptr && find(key)->invalid; }
  bool empty() const { return entries_.empty(); }
  /// In the order of their keys.
  const std::vector<Entry>& entries() const { return entries_; }

  /// A value that cannot be a count is not kept, and marks the counter invalid.
  void set(const Key& key, uint64_t value, bool saturated = false, uint8_t wrap_bits = 0) {
    place(key) = can_be_count(value) ? Entry{value, key, true, saturated, false, wrap_bits}
                                     : Entry{0, key, false, false, true};
  }
  /// Keeps the counter's value, if it has one: that came from another source, which stands in.
  void mark_invalid(const Key& key) { place(key).invalid = true; }
  void erase(const Key& key) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.key == key; });
  }
  void reserve(size_t counters) { entries_.reserve(counters); }

 private:
  static bool is_before(const Entry& entry, const Key& key) { return entry.key < key; }

  const Entry* find(const Key& key) const {
    if constexpr (std::is_enum_v<Key>) {
      // An entry's place is its key, less the few counters that are absent before it.
      size_t end = std::min(static_cast<size_t>(key) + 1, entries_.size());
      while (end > 0 && key < entries_[end - 1].key) --end;
      return end > 0 && entries_[end - 1].key == key ? &entries_[end - 1] : nullptr;
    }
    const auto found = std::lower_bound(entries_.begin(), entries_.end(), key, is_before);
    return found != entries_.end() && found->key == key ? &*found : nullptr;
  }
  Entry& place(const Key& key) {
    if (entries_.empty() || entries_.back().key < key) return entries_.emplace_back(Entry{.key = key});
    const auto found = std::lower_bound(entries_.begin(), entries_.end(), key, is_before);
    return found->key == key ? *found : *entries_.insert(found, {.key = key});
  }

  std::vector<Entry> entries_;
};

}  // namespace rdmakit
