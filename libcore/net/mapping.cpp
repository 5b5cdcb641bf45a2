#include "net/mapping.hpp"

#include <sys/mman.h>

#include <cerrno>

#include "base/humanize.hpp"

namespace rdmakit::net {
namespace {

constexpr int huge_page_bits = 21;
constexpr size_t huge_page_size = size_t{1} << huge_page_bits;

size_t up_to_huge_page(size_t size) {
  return (size + huge_page_size - 1) & ~(huge_page_size - 1);
}

}  // namespace

Mapping::Mapping(size_t size, Pages pages) {
  reserved_ = pages == Pages::huge && map_reserved_huge_pages(size);
  // The kernel gives transparent huge pages only to aligned ranges, so there must be room to align.
  const bool transparent = pages == Pages::huge && !reserved_ && size >= huge_page_size;
  if (!reserved_ && !map(size + (transparent ? huge_page_size : 0), MAP_NORESERVE)) {
    throw Failure("cannot allocate {}: {}", human_bytes(static_cast<double>(size)), errno_text(errno));
  }
  const auto start = reinterpret_cast<uintptr_t>(mapped_.data());
  bytes_ = mapped_.subspan(transparent ? up_to_huge_page(start) - start : 0, size);
  if (transparent) madvise(bytes_.data(), size, MADV_HUGEPAGE);
}

Mapping::~Mapping() {
  munmap(mapped_.data(), mapped_.size());
}

bool Mapping::map(size_t size, int flags) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  if (start == MAP_FAILED) return false;
  mapped_ = {static_cast<uint8_t*>(start), size};
  return true;
}

bool Mapping::map_reserved_huge_pages(size_t size) {
  if (!map(up_to_huge_page(size), MAP_HUGETLB | huge_page_bits << MAP_HUGE_SHIFT)) return false;
#ifdef MADV_POPULATE_WRITE
  // A container may map huge pages that its cgroup will not grant. Touching those would raise SIGBUS.
  if (madvise(mapped_.data(), mapped_.size(), MADV_POPULATE_WRITE) != 0 && errno != EINVAL) {
    munmap(mapped_.data(), mapped_.size());
    return false;
  }
#endif
  return true;
}

}  // namespace rdmakit::net
