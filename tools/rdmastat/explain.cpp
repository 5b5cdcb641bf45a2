#include <array>

#include "base/text.hpp"
#include "cli/host_options.hpp"
#include "rdmastat/commands.hpp"
#include "report/host/catalogue_report.hpp"
#include "report/host/status_report.hpp"
#include "report/rules_report.hpp"
#include "rules/fleet/check.hpp"
#include "rules/host/check.hpp"
#include "rules/probe/check.hpp"
#include "rules/workload/check.hpp"

namespace rdmakit::rdmastat {
namespace {

/// Each list of rules, by the name that asks for all of it.
constexpr std::array<std::pair<std::string_view, Rules (*)()>, 4> rule_lists{
    {{"rules", host_rules},
     {"workload-rules", workload_rules},
     {"fleet-rules", fleet_rules},
     {"probe-rules", probe_rules}}};

/// Counters come first, so that a glob which matches both gives one kind of row.
Rules rules_asked_for(const std::string& query) {
  if (!search_catalogue(query).empty()) return {};
  for (const auto& [name, rules] : rule_lists) {
    Rules found =
        rules_matching(rules(), equals_ignoring_case(trim(query), name) ? "*" : std::string(trim(query)));
    if (!found.empty()) return found;
  }
  return {};
}

Statuses statuses_asked_for(const std::string& query) {
  return search_catalogue(query).empty() ? statuses_matching(query) : Statuses();
}

UsageError unknown_name(const std::string& query) {
  if (parse_unsigned(trim(query)))
    return UsageError("there is no completion status {}; they run from 0 to {}", trim(query),
                      completion_statuses().back().number);
  std::vector<std::string> names;
  for (const CompletionStatus& status : completion_statuses()) names.emplace_back(status.name);
  for (const CatalogueEntry& entry : catalogue_with_ethernet()) names.emplace_back(entry.name);
  for (const auto& [name, rules] : rule_lists) {
    for (const Rule* rule : rules()) names.emplace_back(rule->name);
  }
  const auto guess = closest_match(query, names);
  return UsageError("there is no counter or rule {}; {}", excerpt(query),
                    guess ? fmt::format("did you mean '{}'?", *guess)
                          : "a glob such as '*cnp*' searches the counters, and 'rules' lists the rules");
}

void explain(const std::string& query, Output& output) {
  if (const Rules rules = rules_asked_for(query); !rules.empty())
    return output.publish(rules_report(rules, "rdma_explain"));
  if (const Statuses statuses = statuses_asked_for(query); !statuses.empty())
    return output.publish(statuses_report(statuses));
  const std::vector<CatalogueEntry> entries = search_catalogue(query);
  if (entries.empty()) throw unknown_name(query);
  output.publish(catalogue_report(entries));
}

}  // namespace

Command explain_command() {
  const auto query = std::make_shared<std::string>();
  // It reads no host, but takes --sysroot so that one alias or wrapper serves every command.
  const auto sysroot = std::make_shared<std::string>();
  return {"explain",
          "What a counter, a rule or a completion status means, and what to try",
          {argument("NAME",
                    "A counter by its name in sysfs, perfquery or the metrics; a rule; a completion status "
                    "such as 12 or IBV_WC_RETRY_EXC_ERR; a glob; or all rules of check, compare, rdmans "
                    "check or rdmaprobe as 'rules', 'fleet-rules', 'workload-rules' or 'probe-rules'",
                    *query),
           sysroot_option(*sysroot)},
          "rdma_explain",
          [query] {
            if (!rules_asked_for(*query).empty()) return rule_columns();
            return statuses_asked_for(*query).empty() ? catalogue_columns() : status_columns();
          },
          [query, sysroot](Output& output) { explain(*query, output); }};
}

}  // namespace rdmakit::rdmastat
