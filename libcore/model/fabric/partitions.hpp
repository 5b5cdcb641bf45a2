#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace rdmakit {

/// A partition's number in the lower 15 bits. The top bit is set for a full member.
using PKey = uint16_t;

constexpr PKey full_member_bit = 0x8000;
constexpr PKey default_partition = 0x7fff;

constexpr PKey partition_of(PKey key) {
  return key & default_partition;
}

/// Two members of a partition can talk unless both are limited.
enum class Membership { none, limited, full };

/// The partitions that a port is in.
struct PartitionTable {
  std::vector<PKey> keys;    ///< Ascending.
  bool is_enforced = false;  ///< A switch's port then drops the packets of other partitions.

  void add(PKey key) {
    const auto place = std::ranges::lower_bound(keys, key);
    if (partition_of(key) != 0 && (place == keys.end() || *place != key)) keys.insert(place, key);
  }
  Membership in(PKey partition) const {
    if (std::ranges::binary_search(keys, partition | full_member_bit)) return Membership::full;
    return std::ranges::binary_search(keys, partition) ? Membership::limited : Membership::none;
  }
  /// As every port is where nobody has set up partitions.
  bool is_plain() const { return keys.size() == 1 && in(default_partition) == Membership::full; }
  bool can_talk_to(const PartitionTable& other) const {
    return std::ranges::any_of(keys, [&](PKey key) {
      const Membership theirs = other.in(partition_of(key));
      return theirs == Membership::full || (theirs == Membership::limited && key != partition_of(key));
    });
  }
  /// Those of an adapter's keys that this switch port does not let pass, if it enforces its table.
  std::vector<PKey> lacks_of(const PartitionTable& adapter) const {
    std::vector<PKey> lacking = adapter.keys;
    std::erase_if(lacking, [&](PKey key) { return in(partition_of(key)) >= adapter.in(partition_of(key)); });
    return lacking;
  }
  bool operator==(const PartitionTable&) const = default;
};

}  // namespace rdmakit
