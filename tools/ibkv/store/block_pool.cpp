#include "ibkv/store/block_pool.hpp"

#include <algorithm>
#include <new>

namespace rdmakit::kv {
namespace {

unsigned order_of(size_t size) {
  return static_cast<unsigned>(std::countr_zero(BlockPool::block_size(size)));
}

}  // namespace

BlockPool::BlockPool(MutableBytes memory) {
  const size_t count = memory.size() / (smallest_block + 1);
  blocks_ = memory.first(count * smallest_block);
  free_orders_ = memory.subspan(blocks_.size(), count);
  for (size_t offset = 0; offset < blocks_.size();) {
    const size_t size = std::bit_floor(blocks_.size() - offset);
    add_free(offset, order_of(size));
    offset += size;
  }
}

size_t BlockPool::block_size(size_t size) {
  return std::bit_ceil(std::max(size, smallest_block));
}

uint8_t* BlockPool::take(size_t size) {
  const std::lock_guard lock(mutex_);
  for (unsigned order = order_of(size); order < free_lists_.size(); ++order) {
    if (free_lists_[order] == nullptr) continue;
    const size_t offset = offset_of(free_lists_[order]);
    remove_free(offset, order);
    split(offset, order, order_of(size));
    return &blocks_[offset];
  }
  return nullptr;
}

void BlockPool::give_back(uint8_t* block, size_t size) {
  const std::lock_guard lock(mutex_);
  size_t offset = offset_of(block);
  unsigned order = order_of(size);
  for (;; ++order) {
    const size_t buddy = offset ^ (size_t{1} << order);
    if (buddy >= blocks_.size() || free_orders_[buddy / smallest_block] != order) break;
    remove_free(buddy, order);
    offset = std::min(offset, buddy);
  }
  add_free(offset, order);
}

void BlockPool::shrink(uint8_t* block, size_t size, size_t new_size) {
  const std::lock_guard lock(mutex_);
  split(offset_of(block), order_of(size), order_of(new_size));
}

size_t BlockPool::offset_of(const void* block) const {
  return static_cast<size_t>(static_cast<const uint8_t*>(block) - blocks_.data());
}

void BlockPool::add_free(size_t offset, unsigned order) {
  auto* block = new (&blocks_[offset]) FreeBlock{nullptr, free_lists_[order]};
  if (block->next != nullptr) block->next->previous = block;
  free_lists_[order] = block;
  free_orders_[offset / smallest_block] = static_cast<uint8_t>(order);
}

void BlockPool::remove_free(size_t offset, unsigned order) {
  const FreeBlock* block = std::launder(reinterpret_cast<FreeBlock*>(&blocks_[offset]));
  (block->previous != nullptr ? block->previous->next : free_lists_[order]) = block->next;
  if (block->next != nullptr) block->next->previous = block->previous;
  free_orders_[offset / smallest_block] = 0;
}

/// Frees the upper half of a taken block until it is of `new_order`.
void BlockPool::split(size_t offset, unsigned order, unsigned new_order) {
  while (order > new_order) {
    --order;
    add_free(offset + (size_t{1} << order), order);
  }
}

}  // namespace rdmakit::kv
