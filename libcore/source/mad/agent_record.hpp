#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "base/clock.hpp"
#include "source/mad/attributes.hpp"

namespace rdmakit {

/// How an agent has behaved so far, and so how much patience it gets.
class AgentRecord {
 public:
  void note_reply(const AttributeInfo* attribute, SteadyClock::duration took);
  void note_silence(const AttributeInfo* attribute, unsigned tries_per_query);
  /// For an agent on the same chip as another, whose queue it shares.
  void expect_pace_of(const AgentRecord& other) {
    slowest_reply_ = std::max(slowest_reply_, other.slowest_reply_);
  }
  void expect_patience(std::chrono::milliseconds patience) { slowest_reply_ = patience / margin; }

  bool has_answered() const { return has_answered_; }
  /// It is not worth another try for anything.
  bool is_silent() const { return silent_; }
  /// Whether it has let any attribute go unanswered for good.
  bool has_lapsed() const { return !ignored_.empty(); }
  bool ignores(const AttributeInfo* attribute) const;
  /// How long to wait before a query is repeated.
  std::chrono::milliseconds patience(std::chrono::milliseconds timeout) const;

 private:
  static constexpr int margin = 4;  ///< Over its slowest reply.

  SteadyClock::duration slowest_reply_{};
  unsigned silences_in_a_row_ = 0;
  bool has_answered_ = false;
  bool silent_ = false;
  std::vector<const AttributeInfo*> ignored_;
};

}  // namespace rdmakit
