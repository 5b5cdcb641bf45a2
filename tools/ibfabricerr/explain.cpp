#include "analysis/fabric/rules.hpp"
#include "base/text.hpp"
#include "ibfabricerr/commands.hpp"
#include "report/rules_report.hpp"

namespace rdmakit::ibfabricerr {

void explain(const Settings& settings, Output& output) {
  const Rules rules = rules_matching(fabric_rules(), settings.rule);
  if (rules.empty()) {
    std::vector<std::string> names;
    for (const Rule* rule : fabric_rules()) names.emplace_back(rule->name);
    const auto guess = closest_match(settings.rule, names);
    throw UsageError("there is no rule {}; {}", excerpt(settings.rule),
                     guess ? fmt::format("did you mean {}?", *guess)
                           : "'ibfabricerr explain' lists them, and 'rdmastat explain' knows the counters");
  }
  output.publish(rules_report(rules, std::string(explain_prefix)));
}

}  // namespace rdmakit::ibfabricerr
