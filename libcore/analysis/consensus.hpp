#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>

namespace rdmakit {

/// How far the things that should be alike agree.
enum class Agreement {
  unread,     ///< None has a value.
  tie,        ///< Several values are as common as any.
  plurality,  ///< One is the commonest, but no more than half have it.
  majority,
};

/// Whether so few stand against so many that the few are the odd ones, and not the start of a change.
constexpr bool are_outnumbered(size_t few, size_t many) {
  return many >= (few <= 2 ? 2 : 3) * few;
}

/// Finds what is usual among things that should be alike, so that a rule can name the odd one.
template <class Value, class Less = std::less<>>
class Consensus {
 public:
  /// A value that could not be read counts for nothing and against nothing.
  void add(const std::optional<Value>& value) {
    if (!value) return;
    ++read_;
    agreeing_ = std::max(agreeing_, ++counts_[*value]);
  }

  const std::map<Value, size_t, Less>& counts() const { return counts_; }
  size_t count_of(const Value& value) const {
    const auto found = counts_.find(value);
    return found != counts_.end() ? found->second : 0;
  }
  /// How many have a value.
  size_t size() const { return read_; }
  /// How many have the usual one.
  size_t agreeing() const { return agreeing_; }

  /// The commonest value. Of a tie it is the greatest, since the newer version or the larger size is more
  /// probably meant. There must be a value.
  const Value& usual() const {
    return std::find_if(counts_.rbegin(), counts_.rend(),
                        [&](const auto& each) { return each.second == agreeing_; })
        ->first;
  }

  Agreement agreement() const {
    if (read_ == 0) return Agreement::unread;
    if (2 * agreeing_ > read_) return Agreement::majority;
    const auto is_commonest = [&](const auto& each) { return each.second == agreeing_; };
    return std::ranges::count_if(counts_, is_commonest) > 1 ? Agreement::tie : Agreement::plurality;
  }

 private:
  std::map<Value, size_t, Less> counts_;
  size_t read_ = 0;
  size_t agreeing_ = 0;
};

}  // namespace rdmakit
