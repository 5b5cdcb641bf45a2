#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <span>

#include "base/error.hpp"

namespace rdmakit::net {

using Bytes = std::span<const uint8_t>;
using MutableBytes = std::span<uint8_t>;

/// The peer's bytes break the wire format.
class WireError : public Failure {
 public:
  using Failure::Failure;
};

/// Converts between this machine's byte order and the wire's, in either direction.
template <std::unsigned_integral T>
constexpr T little_endian(T number) {
  if constexpr (std::endian::native == std::endian::little) {
    return number;
  } else {
    return static_cast<T>(__builtin_bswap64(number) >> (64 - 8 * sizeof(T)));
  }
}

template <std::unsigned_integral T>
T load(const uint8_t* from) {
  T number;
  std::memcpy(&number, from, sizeof number);
  return little_endian(number);
}

template <std::unsigned_integral T>
void put(uint8_t* to, T number) {
  number = little_endian(number);
  std::memcpy(to, &number, sizeof number);
}

/// Walks a buffer from its start, and throws WireError rather than pass its end.
template <class Byte>
class Cursor {
 public:
  explicit Cursor(std::span<Byte> buffer) : buffer_(buffer) {}

  std::span<Byte> take(size_t count) {
    if (count > left()) overrun(count);
    used_ += count;
    return buffer_.subspan(used_ - count, count);
  }
  template <std::unsigned_integral T>
  T read() {
    return load<T>(take(sizeof(T)).data());
  }
  template <std::unsigned_integral T>
  void write(T number) {
    put(take(sizeof(T)).data(), number);
  }

  size_t left() const { return buffer_.size() - used_; }
  std::span<Byte> passed() const { return buffer_.first(used_); }

 private:
  [[noreturn]] void overrun(size_t count) const {
    throw WireError("{} bytes at offset {} do not fit a message of {}", count, used_, buffer_.size());
  }

  std::span<Byte> buffer_;
  size_t used_ = 0;
};

using ByteReader = Cursor<const uint8_t>;
using ByteWriter = Cursor<uint8_t>;

}  // namespace rdmakit::net
