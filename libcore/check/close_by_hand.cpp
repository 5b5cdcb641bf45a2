#include "check/close_by_hand.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"

namespace rdmakit {

void require_reason(const std::string& list, const std::string& reason) {
  constexpr size_t longest_reason = 1000;
  if (list.empty() && !reason.empty()) throw UsageError("--reason needs --close");
  if (!list.empty() && trim(reason).empty())
    throw UsageError("--close needs --reason TEXT, which stays with the fault");
  if (reason.size() > longest_reason) throw UsageError("--reason takes at most {} bytes", longest_reason);
}

Faults close_by_hand(FaultBook& book, const std::string& list, const std::string& reason, WallTime now,
                     const std::function<std::function<bool(const Place&)>(const std::string&)>& places) {
  std::set<Fault*> named;
  for (const std::string& name : expand_hostlist(list)) {
    const bool is_id = name.find_first_not_of("0123456789") == std::string::npos;
    const auto is_named = places(name);
    const auto has_named_end = [&](const FaultPart& part) {
      return std::ranges::any_of(part.ends, is_named);
    };
    bool is_used = false;
    for (Fault& fault : book.faults) {
      if (fault.closed ||
          (is_id ? std::to_string(fault.id) != name : std::ranges::none_of(fault.parts, has_named_end)))
        continue;
      named.insert(&fault);
      is_used = true;
    }
    if (!is_used)
      throw UsageError("{} names no open fault, so none was closed; 'faults' lists them", excerpt(name));
  }
  Faults closed;
  Faults outages;
  for (Fault* fault : named) {
    // A host that is off for its repair is still expected back.
    auto& parts = fault->parts;
    const auto waits = std::stable_partition(parts.begin(), parts.end(), [](const FaultPart& part) {
      return part.status != FaultStatus::waiting;
    });
    if (waits != parts.begin() && waits != parts.end()) {
      outages.push_back({.id = ++book.last_id,
                         .parts = {waits, parts.end()},
                         .opened = waits->since,
                         .patience = fault->patience,
                         .waited = fault->waited,
                         .is_revised = true});
      parts.erase(waits, parts.end());
    }
    fault->close(ClosedBy::hand, std::max(now, book.timeline.last.value_or(now)));
    fault->reason = printable(reason);
    closed.push_back(*fault);
  }
  std::ranges::move(outages, std::back_inserter(book.faults));
  return closed;
}

}  // namespace rdmakit
