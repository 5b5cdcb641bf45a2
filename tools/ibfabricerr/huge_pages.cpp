// The largest fabric fills hundreds of megabytes, and faulting those in by small pages takes longer than
// parsing them. Much of that is the JSON parser's own, so it is the allocator that asks for huge pages.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>

void* operator new(std::size_t size) {
  constexpr std::size_t huge_page = 2 << 20;
  void* const block = std::malloc(std::max<std::size_t>(size, 1));
  if (block == nullptr) throw std::bad_alloc();
  if (void* start = block; size > huge_page && std::align(huge_page, huge_page, start, size) != nullptr)
    ::madvise(start, size / huge_page * huge_page, MADV_HUGEPAGE);
  return block;
}

void operator delete(void* block) noexcept {
  std::free(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept {
  std::free(block);
}
