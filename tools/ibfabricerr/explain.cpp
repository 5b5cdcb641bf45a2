#include <memory>

#include "base/text.hpp"
#include "ibfabricerr/commands.hpp"
#include "report/rules_report.hpp"
#include "rules/fabric/check.hpp"

namespace rdmakit::ibfabricerr {
namespace {

constexpr const char* explain_prefix = "ibfabric_explain";

void explain(const std::string& query, Output& output) {
  const Rules rules = rules_matching(fabric_rules(), query);
  if (rules.empty()) {
    std::vector<std::string> names;
    for (const Rule* rule : fabric_rules()) names.emplace_back(rule->name);
    const auto guess = closest_match(query, names);
    throw UsageError("there is no rule {}; {}", excerpt(query),
                     guess ? fmt::format("did you mean {}?", *guess)
                           : "'ibfabricerr explain' lists them, and 'rdmastat explain' knows the counters");
  }
  output.publish(rules_report(rules, explain_prefix));
}

}  // namespace

Command explain_command() {
  const auto query = std::make_shared<std::string>("*");
  return {"explain",
          "What fires a rule of check, why it matters and what to do",
          {text_option("RULE", "RULE", "A rule's name, a kind or a glob (default: all)", *query)},
          explain_prefix,
          rule_columns,
          [query](Output& output) { explain(*query, output); }};
}

}  // namespace rdmakit::ibfabricerr
