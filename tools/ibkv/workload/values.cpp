#include "ibkv/workload/values.hpp"

#include "ibkv/workload/random.hpp"

namespace rdmakit::kv {
namespace {

constexpr size_t word_size = sizeof(uint64_t);

Random noise_for(uint64_t key, size_t length) {
  return Random(scramble(key) + length);
}

}  // namespace

void write_value(uint64_t key, MutableBytes value) {
  Random noise = noise_for(key, value.size());
  size_t at = 0;
  for (; at + word_size <= value.size(); at += word_size) put(&value[at], noise.next());
  for (uint64_t word = noise.next(); at < value.size(); ++at, word >>= 8)
    value[at] = static_cast<uint8_t>(word);
}

std::optional<size_t> first_wrong_byte(uint64_t key, Bytes value) {
  Random noise = noise_for(key, value.size());
  size_t at = 0;
  uint64_t word = noise.next();
  for (; at + word_size <= value.size() && load<uint64_t>(&value[at]) == word; at += word_size)
    word = noise.next();
  // What is left starts with a wrong word, or is shorter than one.
  for (; at < value.size(); ++at, word >>= 8) {
    if (value[at] != static_cast<uint8_t>(word)) return at;
  }
  return std::nullopt;
}

}  // namespace rdmakit::kv
