#pragma once

#include <functional>
#include <optional>

#include "check/finding.hpp"

namespace rdmakit {

// Grouping is for people. It nests findings, and never drops one or changes what it measured.

/// Removes each finding for which `take` returns true, since that has nested it in another. Pointers to the
/// others stay valid until the end.
void take_each(Findings& findings, const std::function<bool(Finding&)>& take);

/// Makes one finding of those that have the same rule, acknowledgement and key. The group ranks as the worst
/// of them does.
void join_alike(Findings& findings, const std::function<std::optional<Group>(const Finding&)>& group_of);

/// More findings of one rule than this are a flood, with one cause.
constexpr size_t most_separate_findings = 16;

// The groupings that many rules share.

/// The background of a working cluster: one summary for the whole rule.
std::optional<Group> as_background(const Finding& finding);
std::optional<Group> as_flood(const Finding& finding);
/// Even one of these loses its place, so that the cable which only saw the fault is not blamed.
std::optional<Group> without_blame(const Finding& finding);
/// The cables of one host.
std::optional<Group> by_host(const Finding& finding);

}  // namespace rdmakit
