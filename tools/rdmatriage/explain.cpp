#include "base/text.hpp"
#include "rdmatriage/commands.hpp"
#include "report/rules_report.hpp"
#include "rules/triage/check.hpp"

namespace rdmakit::rdmatriage {

Command explain_command() {
  static constexpr const char* prefix = "rdma_triage_explain";
  const auto query = std::make_shared<std::string>("*");
  return {"explain",
          "What fires a rule, why it matters and what to do",
          {text_option("RULE", "RULE", "A rule's name, a kind or a glob (default: all)", *query)},
          prefix,
          rule_columns,
          [query](Output& output) {
            const Rules rules = rules_matching(triage_rules(), *query);
            if (rules.empty())
              throw UsageError("there is no rule {}; 'rdmatriage explain' lists them", excerpt(*query));
            output.publish(rules_report(rules, prefix));
          }};
}

}  // namespace rdmakit::rdmatriage
