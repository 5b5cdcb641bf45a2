#include "analysis/fabric/check.hpp"

namespace rdmakit {

std::vector<Finding> check_fabric(const FabricCheck& check) {
  Verdict verdict;
  judge_cabling(check, verdict);
  judge_gaps(check, verdict);
  judge_links(check, verdict);
  judge_counters(check, verdict);
  rank_findings(verdict.findings);
  return std::move(verdict.findings);
}

}  // namespace rdmakit
