#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace rdmakit {

/// Grows without moving its elements, as std::deque does. Indexing a deque takes a division, and was a
/// twentieth of a check on the largest fabric.
template <class T>
class StableVector {
 public:
  StableVector() = default;
  StableVector(const StableVector& other) {
    for (size_t index = 0; index < other.size(); ++index) push_back(other[index]);
  }
  StableVector& operator=(const StableVector&) = delete;

  size_t size() const { return size_; }
  T& operator[](size_t index) { return (*blocks_[index / block_size])[index % block_size]; }
  const T& operator[](size_t index) const { return (*blocks_[index / block_size])[index % block_size]; }

  void push_back(T element) {
    if (size_ % block_size == 0) blocks_.push_back(std::make_unique<std::array<T, block_size>>());
    (*this)[size_++] = std::move(element);
  }

 private:
  static constexpr size_t block_size = 256;

  std::vector<std::unique_ptr<std::array<T, block_size>>> blocks_;
  size_t size_ = 0;
};

}  // namespace rdmakit
