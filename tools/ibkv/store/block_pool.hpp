#pragma once

#include <array>
#include <cstddef>
#include <mutex>

#include "ibkv/net.hpp"

namespace rdmakit::kv {

/// A buddy allocator over memory that it is lent. Freed blocks merge, so room that small values gave up
/// can hold large ones. Any thread may call it.
class BlockPool {
 public:
  static constexpr size_t smallest_block = 32;

  /// `memory` is zeroed, and aligned for a pointer.
  explicit BlockPool(MutableBytes memory);

  /// The block that holds `size` bytes: the next power of two.
  static size_t block_size(size_t size);
  /// Null if no free block is large enough.
  uint8_t* take(size_t size);
  void give_back(uint8_t* block, size_t size);
  /// Gives back the part of a block that `new_size` does not need. It cannot fail, even in a full pool.
  void shrink(uint8_t* block, size_t size, size_t new_size);

 private:
  struct FreeBlock {
    FreeBlock* previous;
    FreeBlock* next;
  };

  size_t offset_of(const void* block) const;
  void add_free(size_t offset, unsigned order);
  void remove_free(size_t offset, unsigned order);
  void split(size_t offset, unsigned order, unsigned new_order);

  MutableBytes blocks_;
  /// For each smallest block, the order of the free block that starts there, or 0. A size is 2^order.
  MutableBytes free_orders_;
  std::array<FreeBlock*, 64> free_lists_{};
  std::mutex mutex_;
};

}  // namespace rdmakit::kv
