#include "ibkv/store/store.hpp"

#include <algorithm>
#include <new>

#include "ibkv/workload/random.hpp"

namespace rdmakit::kv {
namespace {

/// An entry takes at least 64 bytes, so chains in a full store average under four.
constexpr size_t memory_per_bucket = 256;

}  // namespace

Store::Store(MutableBytes memory)
    : buckets_(reinterpret_cast<Entry**>(memory.data()), memory.size() / memory_per_bucket),
      pool_(memory.subspan(buckets_.size_bytes())) {}

Status Store::set(uint64_t key, Bytes value) {
  const Place place = locate(key);
  if (place.entry == nullptr) place.entry = new_entry(key, value.size());
  if (place.entry == nullptr || !resize(*place.entry, value.size())) return Status::full;
  std::copy(value.begin(), value.end(), place.entry->value);
  return Status::done;
}

Status Store::erase(uint64_t key) {
  const Place place = locate(key);
  Entry* entry = place.entry;
  if (entry == nullptr) return Status::missing;
  place.entry = entry->next;
  pool_.give_back(entry->value, entry->length);
  pool_.give_back(reinterpret_cast<uint8_t*>(entry), sizeof(Entry));
  return Status::done;
}

Store::Place Store::locate(uint64_t key) {
  // Neighbouring keys get neighbouring buckets, so that a few keys touch few pages of a large table.
  constexpr unsigned run_bits = 9;
  const size_t bucket = (scramble(key >> run_bits) + key) % buckets_.size();
  std::unique_lock lock(stripes_[bucket % stripes_.size()].mutex);
  Entry** link = &buckets_[bucket];
  while (*link != nullptr && (*link)->key != key) link = &(*link)->next;
  return {std::move(lock), *link};
}

Store::Entry* Store::new_entry(uint64_t key, size_t length) {
  uint8_t* value = pool_.take(length);
  if (value == nullptr) return nullptr;
  if (uint8_t* block = pool_.take(sizeof(Entry))) return new (block) Entry{key, nullptr, value, length};
  pool_.give_back(value, length);
  return nullptr;
}

bool Store::resize(Entry& entry, size_t length) {
  const size_t held = BlockPool::block_size(entry.length);
  const size_t needed = BlockPool::block_size(length);
  if (needed > held) {
    uint8_t* larger = pool_.take(needed);
    if (larger == nullptr) return false;
    pool_.give_back(std::exchange(entry.value, larger), held);
  } else if (needed < held) {
    pool_.shrink(entry.value, held, needed);
  }
  entry.length = length;
  return true;
}

}  // namespace rdmakit::kv
