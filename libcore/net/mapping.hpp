#pragma once

#include <cstddef>

#include "net/bytes.hpp"

namespace rdmakit::net {

/// Owns zeroed, page-aligned memory.
class Mapping {
 public:
  enum class Pages {
    on_demand,  ///< A page costs nothing until it is touched.
    huge,       ///< Reserved huge pages if the system has some free, or else transparent ones.
  };

  /// Throws Failure.
  Mapping(size_t size, Pages pages);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  MutableBytes bytes() const { return bytes_; }
  bool on_reserved_huge_pages() const { return reserved_; }

 private:
  bool map(size_t size, int flags);
  bool map_reserved_huge_pages(size_t size);

  MutableBytes mapped_;
  MutableBytes bytes_;
  bool reserved_ = false;
};

}  // namespace rdmakit::net
