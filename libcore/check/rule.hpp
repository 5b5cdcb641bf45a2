#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/fault_limits.hpp"
#include "model/place.hpp"
#include "model/severity.hpp"

namespace rdmakit {

/// Within a severity, findings are listed in this order: causes before their effects.
enum class FindingKind {
  subnet_manager,
  unreachable,
  missing,
  physical,
  flap,
  environment,
  miscabled,
  degraded,
  config,
  drift,
  routing,
  discard,
  saturated,
  congestion,
};

std::string_view to_string(FindingKind kind);
std::optional<FindingKind> finding_kind_named(std::string_view name);

struct Finding;

struct Sentences {
  std::string evidence;
  std::string advice;  ///< Empty for the rule's own.
};

/// The function that words a rule's findings. It has no default, so a rule without one does not compile.
class Wording {
 public:
  template <class Function>
  constexpr Wording(Function function) : word_(function) {}

  Sentences operator()(const Finding& finding) const { return word_(finding); }

 private:
  Sentences (*word_)(const Finding&);
};

/// The group that a finding would join, with the others of its rule that give the same key.
struct Group {
  std::string key;
  size_t fewest = 2;  ///< Fewer findings stay apart.
  Places ends;        ///< Of the group. Its worst finding's count.
};

/// Gives nothing for a finding that stays alone.
using Grouping = std::optional<Group> (*)(const Finding&);

/// The faults that bring about findings of other rules.
enum class Cause { none, lost_cable, lost_switch, damage, lossy_path, manager, broken_route, congestion };

/// What acknowledgements must name to cover a finding: `needed` of these places.
struct Cover {
  Places places;
  size_t needed = places.size();
};

/// Either end of a cable, or else all ends.
Cover cover_by_cable(const Finding& finding);
Cover cover_by_all_ends(const Finding& finding);
/// The first end of each member, or without members the finding's own.
Cover cover_by_members(const Finding& finding);

/// One line of a technician's list.
struct Repair {
  std::string box;  ///< The switch that it is listed under. Empty for hosts.
  Place port;       ///< None for work on whole boxes.
  std::string panel_name;
  std::string_view action;
  std::string text;
};

constexpr bool always(const Finding& /*finding*/) {
  return true;
}
constexpr bool never(const Finding& /*finding*/) {
  return false;
}

/// When a fault of a rule ends.
enum class Closing {
  when_right,     ///< A state: at the first reading that finds it right.
  after_repair,   ///< Errors or flaps: after a repair and some clean traffic, or after much clean traffic.
  after_a_while,  ///< What happened at one moment.
  not_kept,       ///< It is about what the run was asked, so it lasts only for that run.
};

/// What a reading must have of a place to show that a state is right.
enum class Needs {
  cabling,
  counters,
  bit_errors,
  modules,
  chassis,
  routes,
  managers,
  addresses,
  partitions,
  expectations
};

// How long a finding must last to be a fault.
constexpr Seconds at_once(const Finding& /*finding*/) {
  return {};
}
constexpr Seconds once_settled(const Finding& /*finding*/) {
  return FaultLimits::time_to_settle;
}
constexpr Seconds once_booted(const Finding& /*finding*/) {
  return FaultLimits::time_to_boot;
}

/// All that the engine and the reports know of a rule. Each is a constant beside the code that detects it.
struct Rule {
  std::string_view name;  ///< Scripts depend on it.
  FindingKind kind;
  // Full sentences, for `explain` and the manual.
  std::string_view fires;
  std::string_view method;  ///< Optional: how it decides, with a line for each paragraph.
  std::string_view matters;
  std::string_view advice;

  /// It is called for single findings and for groups.
  Wording word;
  /// Optional: the evidence of one finding in a few words, the most telling first. It must do without a
  /// detail, which a recalled finding lacks. If it gives none, the sentences are shown.
  std::vector<std::string> (*brief)(const Finding&) = nullptr;
  /// If its info needs no action, a word or two for it.
  std::string_view background;
  /// The second is applied to what the first has left.
  std::array<Grouping, 2> groups{};
  Cause cause = Cause::none;
  /// The causes that explain its findings. A lost cable explains any finding on it, unless that stands alone.
  std::array<Cause, 2> follows{};
  bool stands_alone = false;
  /// It warns of errors to come, so it ranks after the rules of its kind that have seen some.
  bool is_early_sign = false;
  /// The members of its findings suffer from the fault, and do not have it.
  bool members_are_victims = false;
  /// Whether a finding above info is a reason to take its hosts out of service.
  bool (*drains)(const Finding&) = always;
  /// Even if not, it is one when a second reading adds to its fault.
  bool drains_if_repeated = false;
  Cover (*cover)(const Finding&) = cover_by_cable;
  /// For the rules that a technician can mend with the cables.
  std::optional<Repair> (*repair)(const Finding&) = nullptr;

  Closing closing = Closing::when_right;
  Needs needs = Needs::cabling;
  Seconds (*patience)(const Finding&) = at_once;
  /// Otherwise each finding of a group is a fault of its own.
  bool group_is_one_fault = false;

  bool follows_from(Cause other) const { return follows[0] == other || follows[1] == other; }
};

using Rules = std::vector<const Rule*>;

}  // namespace rdmakit
