#include "check/track.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "check/fault_keys.hpp"
#include "check/fault_limits.hpp"
#include "check/sighting.hpp"

namespace rdmakit {
namespace {

using enum FaultStatus;

bool has_part_that_is(const Fault& fault, FaultStatus status) {
  return std::ranges::find(fault.parts, status, &FaultPart::status) != fault.parts.end();
}

/// Nothing says whether these errors are new, or were repaired long ago.
bool rests_on_totals(const Finding& finding) {
  const auto counts = [&](bool is_total) {
    return std::ranges::any_of(finding.measurements, [&](const Measurement& each) {
      return each.counter != nullptr && each.is_total == is_total;
    });
  };
  return finding.rule->closing != Closing::when_right && counts(true) && !counts(false);
}

/// What a past state of a fault must show exactly.
auto outline_of(const Fault& fault) {
  std::vector<std::tuple<std::string, Severity, FaultStatus, bool, size_t>> parts;
  parts.reserve(fault.parts.size());
  for (const FaultPart& part : fault.parts)
    parts.emplace_back(part.rule, part.severity, part.status, part.is_present, part.members.size());
  return std::pair(fault.status, std::move(parts));
}

class Tracker {
 public:
  Tracker(FaultBook& book, const Rules& rules, const Observer& observer, const Timeline::Step& step);

  void see(const Finding& finding);
  /// Once all findings have been seen.
  void advance(Fault& fault);

 private:
  Fault* find(const Finding& finding);
  Fault& begin_fault(const Finding& finding);
  void note(Fault& fault, const Finding& finding);
  void open_part(Fault& fault, FaultPart& part);
  void end_part(FaultPart& part, ClosedBy why) const;
  void wait(Fault& fault);
  void end_what_is_over(Fault& fault);
  void watch_repair(Fault& fault);
  void settle(Fault& fault);
  const Rule* rule_of(const FaultPart& part) const { return rule_named(rules_, part.rule); }
  /// A rule that is gone can be found no more.
  Closing closing_of(const FaultPart& part) const {
    const Rule* rule = rule_of(part);
    return rule != nullptr ? rule->closing : Closing::after_a_while;
  }

  FaultBook& book_;
  const Rules& rules_;
  const Observer& observer_;
  const Timeline::Step& step_;
  std::unordered_map<std::string, size_t> live_;
  std::unordered_map<std::string, size_t> lately_closed_;
};

Tracker::Tracker(FaultBook& book, const Rules& rules, const Observer& observer, const Timeline::Step& step)
    : book_(book), rules_(rules), observer_(observer), step_(step) {
  for (size_t index = 0; index < book.faults.size(); ++index) {
    Fault& fault = book.faults[index];
    if (fault.closed && step.now - *fault.closed > FaultLimits::relapse) continue;
    for (FaultPart& part : fault.parts) {
      part.is_present = false;
      if (const Rule* rule = rule_of(part)) {
        for (std::string& key : fault_keys(*rule, part.ends))
          (fault.closed ? lately_closed_ : live_)[std::move(key)] = index;
      }
    }
  }
}

Fault* Tracker::find(const Finding& finding) {
  for (const std::string& key : fault_keys(*finding.rule, finding.ends)) {
    if (const auto found = live_.find(key); found != live_.end()) return &book_.faults[found->second];
  }
  return nullptr;
}

Fault& Tracker::begin_fault(const Finding& finding) {
  Fault fault{.id = ++book_.last_id, .opened = step_.now};
  for (std::string& key : fault_keys(*finding.rule, finding.ends)) {
    if (const auto former = lately_closed_.find(key); former != lately_closed_.end())
      fault.times_opened = book_.faults[former->second].times_opened;
    live_[std::move(key)] = book_.faults.size();
  }
  return book_.faults.emplace_back(std::move(fault));
}

void Tracker::see(const Finding& finding) {
  if (finding.rule->closing == Closing::not_kept) return;
  Fault* known = find(finding);
  Fault& fault = known != nullptr ? *known : begin_fault(finding);
  note(fault, finding);
  // What this fault explains elsewhere opens no other, but is not put right either.
  for (const Finding& nested : finding.parts) {
    Fault* other = nested.rule == finding.rule ? nullptr : find(nested);
    if (other == &fault && nested.rule->closing != Closing::not_kept) {
      note(fault, nested);
    } else if (other != nullptr) {
      const auto part = std::ranges::find(other->parts, nested.rule->name, &FaultPart::rule);
      if (part != other->parts.end() && part->status == open) part->is_present = true;
    }
  }
}

void Tracker::note(Fault& fault, const Finding& finding) {
  const Rule& rule = *finding.rule;
  auto known = std::ranges::find(fault.parts, rule.name, &FaultPart::rule);
  if (known == fault.parts.end()) known = fault.parts.insert(known, {.status = closed});
  FaultPart& part = *known;
  const bool is_total = rests_on_totals(finding);
  // Totals say nothing new of a part that is kept, and a rise says more than they did.
  if (is_total && part.status != closed) return;
  if (part.status == closed || (part.status == proving && part.closed_by != ClosedBy::repaired)) {
    // The one that leads keeps its place and grade for its alert's sake.
    if (fault.status != open || known != fault.parts.begin()) {
      part = {
          .rule = std::string(rule.name), .kind = std::string(to_string(rule.kind)), .ends = finding.ends};
      part.known_since = step_.now;
    }
    // A history may know when a state began, though no run has checked for it.
    part.since = rule.closing == Closing::when_right && !fault.is_real() ? finding.since.value_or(step_.now)
                                                                         : step_.now;
    part.status = is_total ? proving : waiting;
    part.closed_by = ClosedBy::quiet;
  }
  if (finding.severity > part.severity) {
    part.known_since = step_.now;
    if (part.status == open) fault.is_news = true;
  }
  add_sighting(part, finding);
  part.is_present = true;
  part.last_seen = step_.now;
  part.unseen = {};
  if (rule.closing == Closing::after_repair) {
    fault.clean_time = {};
    fault.clean_bytes = 0;
  }
  if (is_total) fault.is_news = true;
  if (is_total || part.status == open) return;
  const Seconds patience = rule.patience(finding);
  fault.patience = std::max(fault.patience, patience);
  // A lost cable is lost still when its host goes down too.
  const bool goes_on = std::ranges::any_of(
      fault.parts, [&](const FaultPart& other) { return other.status == open && other.kind == part.kind; });
  if (patience == Seconds::zero() || goes_on) open_part(fault, part);
}

void Tracker::open_part(Fault& fault, FaultPart& part) {
  // Errors that come back were never put right, so their fault keeps its start.
  if (fault.status == proving && part.status != proving && !has_part_that_is(fault, open))
    fault.opened = part.since;
  fault.opened = std::min(fault.opened, part.since);
  part.status = open;
  part.ended.reset();
  fault.is_news = true;
}

void Tracker::end_part(FaultPart& part, ClosedBy why) const {
  if (part.status == open) part.ended = step_.now;
  part.status = closed;
  part.closed_by = why;
  part.cables.clear();
}

void Tracker::wait(Fault& fault) {
  const auto is_waiting_now = [](const FaultPart& part) { return part.status == waiting && part.is_present; };
  if (std::ranges::none_of(fault.parts, is_waiting_now) || fault.waited < fault.patience) return;
  for (FaultPart& part : fault.parts) {
    if (is_waiting_now(part)) open_part(fault, part);
  }
}

void Tracker::end_what_is_over(Fault& fault) {
  for (FaultPart& part : fault.parts) {
    if (part.is_present || part.status == closed) continue;
    part.unseen += step_.length;
    const auto takes_its_place = [&](const FaultPart& other) {
      return other.is_present && other.kind == part.kind && closing_of(other) == Closing::when_right;
    };
    if (closing_of(part) == Closing::after_a_while && part.unseen >= FaultLimits::time_to_notice) {
      end_part(part, ClosedBy::quiet);
    } else if (closing_of(part) == Closing::when_right &&
               (std::ranges::any_of(fault.parts, takes_its_place) ||
                observer_.could_see(*rule_of(part), part))) {
      end_part(part, ClosedBy::recovered);
    }
  }
}

void Tracker::watch_repair(Fault& fault) {
  const auto needs_repair = [&](const FaultPart& part) {
    return part.status != closed && closing_of(part) == Closing::after_repair;
  };
  const auto longest = std::ranges::max_element(
      fault.parts, {}, [](const FaultPart& part) { return std::min<size_t>(part.ends.size(), 2); });
  const LinkReading link = observer_.link(longest->ends);
  if (fault.is_down && fault.down_alone) *fault.down_alone += step_.length;
  fault.is_down = link.is_down;
  if (link.is_down)
    fault.down_alone =
        link.is_down_alone ? std::optional(fault.down_alone.value_or(Seconds())) : std::nullopt;
  if (!link.was_read) return;
  constexpr uint64_t often = 3;
  const bool drops_out = link.drops_out.value_or(fault.times_opened >= often);
  const bool was_repaired = link.was_replaced || (fault.down_alone >= FaultLimits::shortest_repair &&
                                                  !link.has_restarted && !drops_out);
  fault.down_alone.reset();
  if (was_repaired) {
    // What was counted up to now is the old cable's, or comes from plugging in the new one.
    for (FaultPart& part : fault.parts) {
      if (part.status == open && closing_of(part) == Closing::after_a_while)
        end_part(part, ClosedBy::recovered);
      if (!needs_repair(part)) continue;
      part.ended = part.ended.value_or(step_.now);
      part.status = proving;
      part.closed_by = ClosedBy::repaired;
    }
    fault.clean_time = {};
    fault.clean_bytes = 0;
    return;
  }
  const Seconds period = link.period.value_or(Seconds::zero());
  const auto has_errors = [&](const FaultPart& part) { return needs_repair(part) && part.is_present; };
  if (std::ranges::any_of(fault.parts, has_errors) || period == Seconds::zero() ||
      link.bytes < FaultLimits::idle_bytes_per_second * period.count())
    return;
  fault.clean_time += period;
  fault.clean_bytes += link.bytes;
  for (FaultPart& part : fault.parts) {
    if (!needs_repair(part)) continue;
    const bool is_proven = part.status == proving && fault.clean_bytes >= FaultLimits::bytes_to_prove;
    if (is_proven || fault.clean_time >= FaultLimits::clean_time_without_repair)
      end_part(part, part.status == proving ? part.closed_by : ClosedBy::quiet);
  }
}

void Tracker::settle(Fault& fault) {
  const FaultStatus before = fault.status;
  const bool waits = has_part_that_is(fault, waiting);
  // A host that is back is not well before it has booted.
  const FaultStatus now = has_part_that_is(fault, open)      ? open
                          : waits && before != waiting       ? before
                          : has_part_that_is(fault, proving) ? proving
                          : waits                            ? waiting
                                                             : closed;
  const auto was_never_open = [](const FaultPart& part) { return part.status == closed && !part.ended; };
  const ClosedBy why = std::ranges::max_element(fault.parts, {}, &FaultPart::closed_by)->closed_by;
  if (now != closed || before == open) std::erase_if(fault.parts, was_never_open);
  if (!waits) fault.waited = {};
  if (now != before && (before != waiting || now != closed)) fault.is_news = true;
  if (now == closed) return fault.close(why, step_.now);
  fault.status = now;
  if (now == open && before != open) ++fault.times_opened;

  // Once it is open, only a worse grade leads, and not an earlier kind.
  const auto rank = [&](const FaultPart& part) {
    const Rule* rule = rule_of(part);
    const bool may_lead = part.status == now || (before == now && &part == &fault.lead());
    const bool is_worse_sign = rule != nullptr && !rule->is_early_sign;
    const int by_kind = before == now || rule == nullptr ? 0 : -static_cast<int>(rule->kind);
    return std::tuple(may_lead, part.severity, is_worse_sign, by_kind);
  };
  const auto worst = std::ranges::max_element(fault.parts, {}, rank);
  std::rotate(fault.parts.begin(), worst, worst + 1);
}

void Tracker::advance(Fault& fault) {
  wait(fault);
  end_what_is_over(fault);
  watch_repair(fault);
  settle(fault);
}

/// Those that ended while they waited have been stored as such by now.
void forget_old_faults(Faults& faults) {
  std::erase_if(faults, [](const Fault& fault) { return fault.closed && !fault.is_real(); });
  std::vector<WallTime> times;
  for (const Fault& fault : faults) {
    if (fault.closed) times.push_back(*fault.closed);
  }
  if (times.size() <= FaultLimits::most_closed) return;
  std::ranges::sort(times, std::greater());
  std::erase_if(faults, [&](const Fault& fault) {
    return fault.closed && *fault.closed <= times[FaultLimits::most_closed];
  });
}

}  // namespace

void track(FaultBook& book, const Findings& findings, const Rules& rules, const Observer& observer,
           const Timeline::Step& step) {
  forget_old_faults(book.faults);
  std::vector<decltype(outline_of({}))> outlines;
  outlines.reserve(book.faults.size());
  for (Fault& fault : book.faults) {
    fault.is_news = fault.is_revised = false;
    outlines.push_back(outline_of(fault));
    if (has_part_that_is(fault, waiting)) fault.waited += step.length;
  }
  Tracker tracker(book, rules, observer, step);
  for (const Finding& finding : findings) tracker.see(finding);
  for (size_t index = 0; index < book.faults.size(); ++index) {
    Fault& fault = book.faults[index];
    if (fault.status == closed) continue;
    tracker.advance(fault);
    fault.is_revised = index >= outlines.size() || outlines[index] != outline_of(fault);
  }
}

}  // namespace rdmakit
