#pragma once

#include <cstdint>
#include <string_view>

namespace rdmakit {

enum class CounterUnit { events, packets, bytes, words, ticks, milliseconds, objects };
enum class CounterType { counter, gauge, setting };

/// What a rise says about the port.
enum class Symptom {
  none,        ///< Traffic, or another sign of normal work.
  congestion,  ///< Normal on a busy fabric.
  echo,        ///< Damage that was done elsewhere.
  noise,       ///< Counted as an error, but common on a healthy fabric.
  physical,
  flap,
  discard,
  config,
};

constexpr bool is_fault(Symptom symptom) {
  return symptom >= Symptom::physical;
}

constexpr bool tells_of_the_cable(Symptom symptom) {
  return symptom == Symptom::physical || symptom == Symptom::flap;
}

constexpr bool is_error(Symptom symptom) {
  return symptom >= Symptom::echo;
}

/// Where the cause of a rise lies.
enum class Blame {
  port,
  path,  ///< Packets were lost somewhere between two hosts that both ran.
  peer,  ///< It also rises whenever a peer dies.
};

/// One entry of the counter catalogue.
struct CounterInfo {
  std::string_view name;
  CounterUnit unit = CounterUnit::events;
  unsigned bits = 64;
  Symptom symptom = Symptom::none;
  std::string_view meaning;  ///< One sentence; it is also the metric's HELP text.
  std::string_view cause;    ///< What usually makes it rise.
  std::string_view advice;   ///< What to try.
  CounterType type = CounterType::counter;
  Blame blame = Blame::port;
};

constexpr uint64_t all_ones(unsigned bits) {
  return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1;
}

/// InfiniBand's data counters count words of this size, at any link width.
constexpr uint64_t bytes_per_word = 4;

}  // namespace rdmakit
