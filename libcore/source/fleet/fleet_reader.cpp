#include "source/fleet/fleet_reader.hpp"

#include <algorithm>

#include "base/hostlist.hpp"
#include "base/humanize.hpp"
#include "base/text.hpp"
#include "store/json_input.hpp"

namespace rdmakit {
namespace {

std::string host_key(std::string_view name) {
  const bool is_address = name.find_first_not_of("0123456789.") == std::string_view::npos;
  return to_lower(is_address ? name : without_domain(name));
}

/// A rank is no name.
bool names_a_host(std::string_view label) {
  return is_host_name(host_key(label)) && !parse_integer(label);
}

Problem problem_of_host(std::string error, std::string_view host) {
  return {std::move(error), {{"host", text_or_absent(host)}}};
}

/// The host of a snapshot that cannot be used, as far as its start tells.
std::string sender_of(const SnapshotText& found) {
  const Json head = peek_members({"", found.text}, {"host"});
  const Json* name = optional_member(head, "host");
  const std::string_view own = name != nullptr && name->is_string() ? as_text(*name, "host") : found.label;
  return names_a_host(own) ? std::string(without_domain(own)) : "";
}

/// A file that a dead host has left behind must not vouch for it.
void note_stale_hosts(Fleet& fleet) {
  constexpr std::chrono::hours longest_lag{1};
  std::vector<WallTime> times;
  std::ranges::transform(fleet.hosts, std::back_inserter(times), &FleetHost::time);
  const auto middle = times.begin() + std::ssize(times) / 2;
  std::ranges::nth_element(times, middle);
  for (const FleetHost& host : fleet.hosts) {
    if (*middle - host.time <= longest_lag) continue;
    fleet.problems.push_back(
        problem_of_host(fmt::format("{}: its snapshot is {} older than most, unless its clock is wrong",
                                    host.short_name(), human_duration(*middle - host.time)),
                        host.short_name()));
  }
}

}  // namespace

void FleetReader::read(const InputFile& file) {
  bool is_empty = true;
  try {
    parse_snapshots(file, [&](ParsedSnapshot& parsed) {
      is_empty = false;
      take(parsed, fmt::format("{}:{}", file.name, parsed.found.line));
    });
  } catch (const UnreadableInput& error) {
    return add_problem(error.what());
  }
  if (is_empty) add_problem(fmt::format("{} is empty", file.name));
}

void FleetReader::take(ParsedSnapshot& parsed, const std::string& origin) {
  const SnapshotText& found = parsed.found;
  if (found.shape == SnapshotText::Shape::other) return note_other_text(found, origin);
  if (!found.label.empty()) heard_.insert(host_key(found.label));
  if (parsed.host) return add(std::move(*parsed.host), origin, found.label);
  const std::string sender = sender_of(found);
  add_problem(fmt::format("{}: {}{}", origin, sender.empty() ? "" : sender + ": ", parsed.error), sender);
}

void FleetReader::note_other_text(const SnapshotText& found, const std::string& origin) {
  // Such as the rules that `clush -b` draws.
  if (found.text.find_first_not_of("-=") == std::string_view::npos) return;
  if (other_texts_.size() == most_fleet_hosts)
    throw UsageError("{}: more than {} lines are no snapshots", origin, with_commas(most_fleet_hosts));
  constexpr size_t longest_quote = 160;
  const bool is_from_shell =
      found.label == "clush" || found.label == "srun" || found.label.starts_with("pdsh@");
  const std::string label = is_from_shell ? "" : found.label;
  const std::string text = found.text.substr(0, longest_quote);
  other_texts_.try_emplace(!label.empty()       ? host_key(label)
                           : names_a_host(text) ? host_key(text)
                                                : text,
                           problem_of_host(fmt::format("{}: in the place of a snapshot: {}{}{}", origin,
                                                       found.label, found.label.empty() ? "" : ": ", text),
                                           names_a_host(label) ? label : ""));
}

void FleetReader::add(FleetHost host, const std::string& origin, std::string_view label) {
  if (!is_host_name(host.short_name()) && names_a_host(label)) host.name = label;
  if (!is_host_name(host.short_name()))
    return add_problem(
        fmt::format("{}: the snapshot is left out, since {} is no host's name", origin, excerpt(host.name)));
  if (answers_.size() == most_fleet_hosts)
    throw UsageError("{}: there are more hosts than the limit of {}", origin, with_commas(most_fleet_hosts));
  const std::string key = to_lower(host.short_name());
  heard_.insert(key);
  usable_.insert({key, host_key(label)});
  const auto [known, is_new] = answers_.try_emplace(key);
  Answer& answer = known->second;
  if (!is_new) {
    add_problem(fmt::format("{}: {} is there twice, also at {}; only the newer snapshot counts", origin,
                            host.short_name(), answer.origin),
                host.short_name());
  }
  if (is_new || host.time >= answer.host.time) answer = {std::move(host), origin};
}

void FleetReader::add_problem(std::string error, std::string_view host) {
  if (problems_.size() == most_fleet_hosts)
    throw UsageError("more than {} snapshots cannot be used; the first is {}", with_commas(most_fleet_hosts),
                     problems_[0].error);
  problems_.push_back(problem_of_host(std::move(error), host));
}

/// A login banner or a message beside a host's snapshot does no harm.
void FleetReader::explain_other_text(bool all_have_answered) {
  Problems unexplained;
  for (auto& [key, problem] : other_texts_) {
    const bool names_no_host = value_named(problem.where, "host").absent();
    if (!heard_.contains(key) && !(all_have_answered && names_no_host))
      unexplained.push_back(std::move(problem));
  }
  std::ranges::sort(unexplained, natural_less, &Problem::error);
  std::ranges::move(unexplained, std::back_inserter(problems_));
}

Fleet FleetReader::finish(const std::vector<std::string>& expected) && {
  const auto has_answered = [&](const std::string& name) { return usable_.contains(host_key(name)); };
  explain_other_text(!expected.empty() && std::ranges::all_of(expected, has_answered));
  if (answers_.empty())
    throw UsageError("there is no snapshot to compare{}", problems_.empty() ? "" : "; " + problems_[0].error);
  Fleet fleet{.problems = std::move(problems_)};
  fleet.hosts.reserve(answers_.size());
  for (auto& [key, answer] : answers_) fleet.hosts.push_back(std::move(answer.host));
  std::ranges::sort(fleet.hosts, natural_less, &FleetHost::name);
  for (const std::string& name : expected) {
    if (usable_.insert(host_key(name)).second) fleet.silent.push_back(name);
  }
  if (!fleet.silent.empty())
    fleet.problems.push_back(
        problem_of_host(fmt::format("there is no snapshot of {}", short_hostlist(fleet.silent)), {}));
  for (const FleetHost& host : fleet.hosts) {
    for (const Problem& problem : host.problems)
      fleet.problems.push_back(
          problem_of_host(fmt::format("{}: {}", host.short_name(), problem.error), host.short_name()));
  }
  note_stale_hosts(fleet);
  return fleet;
}

}  // namespace rdmakit
