#include "source/mad/reply.hpp"

namespace rdmakit {

bool MadResult::declined() const {
  // A vendor's attribute is refused with all sorts of statuses.
  const bool refused = outcome == MadOutcome::unsupported ||
                       (outcome == MadOutcome::rejected && attribute->agent != AgentKind::performance);
  return refused && attribute->may_be_refused;
}

std::string MadResult::reason() const {
  constexpr std::array<std::string_view, 9> reasons{"answered",
                                                    "no answer",
                                                    "not supported",
                                                    "",
                                                    "the agent stayed busy",
                                                    "unusable redirect",
                                                    "malformed reply",
                                                    "could not send",
                                                    "the deadline passed"};
  if (outcome == MadOutcome::rejected) return fmt::format("refused with status {:#x}", status);
  return std::string(reasons[static_cast<size_t>(outcome)]);
}

void record_failure(Sweep& sweep, Gap gap, const MadResult& result) {
  if (result.outcome == MadOutcome::deadline || result.declined()) return;
  gap.attribute = result.attribute->name;
  gap.reason = result.reason();
  sweep.gaps.push_back(std::move(gap));
}

}  // namespace rdmakit
