#include "model/fault.hpp"

#include <algorithm>

namespace rdmakit {

bool Fault::needs_attention() const {
  const auto is_open = [](const FaultPart& part) { return part.status == FaultStatus::open; };
  const auto is_unexcused = [&](const FaultPart& part) { return is_open(part) && !part.acknowledged; };
  // With no open part, it waits for a host that has come back to finish its boot.
  return status == FaultStatus::open &&
         (std::ranges::any_of(parts, is_open) ? std::ranges::any_of(parts, is_unexcused)
                                              : !lead().acknowledged);
}

WallTime Fault::last_seen() const {
  return std::ranges::max_element(parts, {}, &FaultPart::last_seen)->last_seen;
}

Places Fault::places() const {
  Places all;
  for (const FaultPart& part : parts) {
    all.insert(all.end(), part.ends.begin(), part.ends.end());
    for (const Places& member : part.members) all.insert(all.end(), member.begin(), member.end());
  }
  return all;
}

void Fault::redate(const Redating& redating) {
  opened = redating(opened);
  if (closed) closed = redating(*closed);
  for (FaultPart& part : parts) {
    for (WallTime* time : {&part.since, &part.known_since, &part.last_seen}) *time = redating(*time);
    if (part.ended) part.ended = redating(*part.ended);
  }
}

void Fault::close(ClosedBy why, WallTime when) {
  for (FaultPart& part : parts) {
    part.status = FaultStatus::closed;
    part.is_present = false;
    part.ended = part.ended.value_or(when);
    part.cables.clear();
  }
  if (status != FaultStatus::waiting || why == ClosedBy::hand) closed_by = why;
  status = FaultStatus::closed;
  closed = when;
  is_revised = true;
}

Timeline::Step FaultBook::advance(WallTime now) {
  const Timeline::Step step = timeline.advance(now);
  if (!step.redating) return step;
  for (Fault& fault : faults) fault.redate(*step.redating);
  for (AcknowledgementAge& age : acknowledgements) age.first_read = (*step.redating)(age.first_read);
  return step;
}

}  // namespace rdmakit
