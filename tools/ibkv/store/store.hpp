#pragma once

#include <array>
#include <mutex>

#include "ibkv/store/block_pool.hpp"
#include "ibkv/wire/message.hpp"

namespace rdmakit::kv {

/// A hash table for many threads. Its buckets, keys and values all live in the memory that it is lent,
/// so it cannot outgrow that and never calls the heap.
class Store {
 public:
  static constexpr size_t least_memory = 4096;

  /// `memory` is zeroed, and aligned for a pointer.
  explicit Store(MutableBytes memory);

  /// A set that finds the store full leaves the key as it was.
  Status set(uint64_t key, Bytes value);
  Status erase(uint64_t key);
  /// Calls `use` with the key's value, which nothing changes meanwhile. False if the key is missing.
  template <class Use>
  bool find(uint64_t key, const Use& use) {
    const Place place = locate(key);
    if (place.entry != nullptr) use(Bytes(place.entry->value, place.entry->length));
    return place.entry != nullptr;
  }

 private:
  struct Entry {
    uint64_t key;
    Entry* next;
    uint8_t* value;
    size_t length;
  };
  /// The link that points to a key's entry, or ends its chain; and the lock that guards it.
  struct Place {
    std::unique_lock<std::mutex> lock;
    Entry*& entry;
  };
  struct alignas(64) Stripe {
    std::mutex mutex;
  };

  Place locate(uint64_t key);
  Entry* new_entry(uint64_t key, size_t length);
  bool resize(Entry& entry, size_t length);

  std::array<Stripe, 1024> stripes_;
  std::span<Entry*> buckets_;
  BlockPool pool_;
};

}  // namespace rdmakit::kv
