#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/triage/facts.hpp"
#include "check/finding.hpp"

namespace rdmakit {

enum class RootCause { network, host, configuration, job, none, unknown };

std::string_view to_string(RootCause cause);

/// How well a finding accounts for the failure. The strongest is the verdict.
enum class Strength {
  aside,      ///< It is worth knowing, and caused nothing.
  possible,   ///< It is wrong, but nothing ties it to the failure.
  bare_end,   ///< A process ended, and nothing says why.
  symptom,    ///< The network failed somewhere between some hosts.
  suspect,    ///< It was wrong throughout, where the failure is.
  inferred,   ///< Several lines point to it.
  stated,     ///< A line says what happened.
  confirmed,  ///< The fabric's history or a probe shows it, at the time or the place of the failure.
};

/// The detail of every finding of a triage.
struct Lead {
  RootCause cause = RootCause::network;
  Strength strength = Strength::inferred;
  std::string headline;  ///< One sentence, which can be the verdict.
  std::string more;
  std::string advice;  ///< Empty for the rule's own.
  Clues clues;
  std::string file;  ///< For one that is not from a log.
  std::optional<WallTime> since;
  bool drains = false;
  /// The hosts that it cuts off. Without any, it may cut off all.
  std::set<std::string> hosts;
  bool explains_timeouts = false;
  bool is_explicable = false;  ///< A stronger lead at one of its hosts takes it in.
  std::set<std::string> witnesses;
};

Finding finding_of_lead(const Rule& rule, Lead lead, Places ends = {});
const Lead& lead_of(const Finding& finding);

// For the rules' declarations.
Sentences word_lead(const Finding& finding);
bool drains_by_lead(const Finding& finding);

/// "gpu7 mlx5_0", "rank 3" or "a process".
std::string who(const Clue& clue);
/// Their hosts, as a short hostlist.
std::string who(const Clues& clues);
std::set<std::string> hosts_of(const Clues& clues);
std::string hosts_text(const std::set<std::string>& hosts);
std::optional<WallTime> first_time_of(const Clues& clues);
/// " at 2026-01-05 02:05:11", or nothing.
std::string at_time(std::optional<WallTime> time);
/// What the line says, in a few words of our own. A log's text may hold keys, so it is never quoted.
std::string retell(const Clue& clue);

}  // namespace rdmakit
