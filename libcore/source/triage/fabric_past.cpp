#include "source/triage/fabric_past.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "model/fabric/event_filter.hpp"
#include "model/fabric/folding.hpp"
#include "model/fabric/places.hpp"
#include "store/history/event_rows.hpp"
#include "store/history/fault_rows.hpp"
#include "store/history/history.hpp"
#include "store/history/route_rows.hpp"

namespace rdmakit {
namespace {

class PastReader {
 public:
  explicit PastReader(const std::string& path) : history_(path, Database::Access::read) {
    const auto first = history_.earliest();
    const auto last = history_.latest();
    if (!first || !last) throw UsageError("{} holds no sweep yet", path);
    first_ = *first;
    last_ = *last;
    past_ = {.path = path, .recorded = {first_.time, last_.time}};
    first_tracked_ = select_fault_coverage(history_.database()).first_tracked;
  }

  /// Those that were open at some time since the sweep, as they are now.
  Faults faults_since(WallTime time) const {
    if (first_tracked_ > last_.id) return {};
    // What is closed by hand is stored with the sweep that is yet to come.
    return select_faults(history_.database(), last_.id + 1,
                         history_.at_or_before(time).value_or(first_).id - 1);
  }

  /// The first sweep that can show what happened at that time.
  WallTime seen_by(WallTime time) const {
    const auto entry = history_.at_or_before(time);
    return entry ? history_.from(entry->id + 1).value_or(last_).time : time;
  }

  void add_fault(const Fault& fault) {
    static const std::set<std::string_view> losing{"unreachable", "missing", "physical",
                                                   "flap",        "routing", "discard"};
    const FaultPart& lead = fault.lead();
    FabricTrouble trouble{fault.id,      lead.rule,   lead.ends,   fault.places(),
                          lead.evidence, lead.advice, fault.opened};
    trouble.can_lose_packets = false;
    for (const FaultPart& part : fault.parts) {
      if (fault.status != FaultStatus::open)
        trouble.until = std::max({trouble.until, part.ended, std::optional(part.since)});
      trouble.is_down = trouble.is_down || (!part.cables.empty() && part.kind == "missing");
      trouble.drains = trouble.drains || (part.drains && part.status == FaultStatus::open);
      trouble.can_lose_packets = trouble.can_lose_packets || losing.contains(part.kind);
      if (losing.contains(part.kind)) add_blow(trouble, part.since);
    }
    add_cables_of(fault, cables_);
    for (const Place& place : trouble.places) trouble_at_[port_key_of(place)] = past_.troubles.size();
    past_.troubles.push_back(std::move(trouble));
  }

  void add_events(TimeSpan span, Problems& problems) {
    // By then, a link that stays down is a fault.
    constexpr std::chrono::hours time_to_come_back{1};
    const EventScan scan =
        scan_events(history_.database(), {span.from, span.until + time_to_come_back}, EventDetail::places,
                    [&](Event& event) { add_event(event, span.until); });
    if (!scan.damaged.empty())
      problems.push_back({fmt::format("{} is damaged: the events of {} are left out", past_.path,
                                      counted(scan.damaged.size(), "sweep"))});
  }

  FabricPast finish(WallTime before) && {
    const History::Entry entry = history_.at_or_before(before).value_or(first_);
    Sweep sweep = history_.sweep_of(entry);
    // Nothing says which plane a probe has taken.
    const bool has_one_way = !has_planes(*sweep.topology);
    past_.places = with_places(folded(std::move(sweep)), cables_);
    if (has_one_way)
      past_.places.tables = select_routes(history_.database(), entry.id, *past_.places.topology);
    // An event has only the names of its ends, and not their hosts.
    const FabricPlaces named;
    for (FabricTrouble& trouble : past_.troubles) {
      if (trouble.fault) continue;
      for (Place& end : trouble.ends) {
        const NodeRef node = past_.places.topology->find_node(end.guid().value_or(0));
        if (node) end = named.place(node).at_port(end.port(), end.label());
      }
    }
    return std::move(past_);
  }

 private:
  /// The first sweep of all shows only what was there before.
  void add_blow(FabricTrouble& trouble, WallTime seen) const {
    if (const auto before = history_.at_or_before(seen - std::chrono::milliseconds(1)))
      trouble.blows.push_back({before->time, seen});
  }

  FabricTrouble* trouble_of(const Event& event) {
    for (const Place& end : event.ends) {
      for (const PortKey& key : {port_key_of(end), port_key_of(end.whole())}) {
        const auto found = trouble_at_.find(key);
        FabricTrouble* trouble = found != trouble_at_.end() ? &past_.troubles[found->second] : nullptr;
        if (trouble != nullptr && trouble->fault && event.time >= trouble->since &&
            event.time <= trouble->until.value_or(event.time))
          return trouble;
      }
    }
    return nullptr;
  }

  /// A host's link that is down is no fault for some minutes, since the host may be booting. A job is dead by
  /// then.
  void add_event(const Event& event, WallTime last) {
    constexpr uint64_t many_errors = 100;
    static const std::map<EventKind, std::string_view> words{
        {EventKind::link_down, "The link went down."},
        {EventKind::flap, "The link went down and came back."},
        {EventKind::restart, "It restarted, as at a reboot."},
        {EventKind::errors, "It damaged many packets."}};
    if (event.ends.empty()) return;
    if (const auto down = still_down_.find(port_key_of(event.ends[0]));
        down != still_down_.end() && event.kind == EventKind::link_up) {
      past_.troubles[down->second].until = event.time;
      still_down_.erase(down);
    }
    if (!words.contains(event.kind) || event.time > last) return;
    // Where faults were kept, they tell which errors matter.
    if (event.kind == EventKind::errors &&
        (event.sweep >= first_tracked_ || event.amounts.bit_errors < many_errors))
      return;
    FabricTrouble* trouble = trouble_of(event);
    if (trouble == nullptr) {
      const bool is_down = event.kind == EventKind::link_down;
      if (is_down) still_down_[port_key_of(event.ends[0])] = past_.troubles.size();
      cables_.push_back(event.ends);
      trouble = &past_.troubles.emplace_back(
          FabricTrouble{.rule = std::string(to_string(event.kind)),
                        .ends = event.ends,
                        .places = event.ends,
                        .evidence = std::string(words.at(event.kind)),
                        .since = event.time,
                        .until = is_down ? std::nullopt : std::optional(event.time),
                        .is_down = is_down,
                        .drains = is_down});
    }
    add_blow(*trouble, event.time);
  }

  History history_;
  History::Entry first_;
  History::Entry last_;
  int64_t first_tracked_ = 0;
  FabricPast past_;
  std::vector<Places> cables_;
  // Places among the troubles.
  std::map<PortKey, size_t> trouble_at_;
  std::map<PortKey, size_t> still_down_;
};

}  // namespace

FabricPast read_fabric_past(const std::string& path, TimeSpan span, WallTime before, Problems& problems) {
  PastReader reader(path);
  span.until = std::max(span.until, reader.seen_by(span.until));
  for (const Fault& fault : reader.faults_since(span.from)) {
    if (fault.is_real() && fault.opened <= span.until) reader.add_fault(fault);
  }
  reader.add_events(span, problems);
  return std::move(reader).finish(before);
}

FabricPast read_fault(const std::string& path, uint64_t id) {
  PastReader reader(path);
  const Faults faults = reader.faults_since(WallTime());
  const auto fault = std::ranges::find(faults, id, &Fault::id);
  if (fault == faults.end() || !fault->is_real())
    throw UsageError("{} has no fault {}; 'ibfabricerr faults --all' lists them", path, id);
  reader.add_fault(*fault);
  return std::move(reader).finish(fault->opened - std::chrono::milliseconds(1));
}

}  // namespace rdmakit
