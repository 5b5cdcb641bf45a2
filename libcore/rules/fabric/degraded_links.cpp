#include <algorithm>
#include <bit>

#include "analysis/plan/planned_cabling.hpp"
#include "analysis/shape/plane_faults.hpp"
#include "analysis/shape/usual_rates.hpp"
#include "analysis/share.hpp"
#include "base/text.hpp"
#include "check/group.hpp"
#include "model/fabric/naming.hpp"
#include "rules/fabric/cable_remarks.hpp"
#include "rules/fabric/families.hpp"
#include "rules/fabric/past.hpp"
#include "rules/fabric/sentences.hpp"

namespace rdmakit {

// Links that are narrower or slower than they should be.
namespace {

/// What says that the link should be better.
enum class Basis { enabled, plan, option, earlier, own_switch, own_host, fabric };

/// A better rate that the link should have, and why.
struct Shortfall {
  LinkRate due;
  Basis basis;
  Severity severity = Severity::warning;
  NodeRef compared_on;  ///< The switch whose other cables are better.
  /// If that is all that the operator has said, in the place of `due`.
  std::optional<double> due_gbps;
  LinkRate rate;

  double gbps() const { return due_gbps.value_or(due.gbps()); }
};

std::string reason_for(const Shortfall& shortfall) {
  switch (shortfall.basis) {
    case Basis::enabled:
      return "Both ends have enabled";
    case Basis::plan:
      return "The plan has";
    case Basis::option:
      return "The expected rate is";
    case Basis::earlier:
      return "It used to run at";
    case Basis::own_switch:
      return fmt::format("Similar links of {} run at", node_text(shortfall.compared_on));
    case Basis::own_host:
      return "The other rails run at";
    case Basis::fabric:
      break;
  }
  return "Most links between the same models run at";
}

std::string rate_text(LinkRate rate) {
  return fmt::format("{} ({} Gb/s)", rate.text(), rate.gbps());
}

std::string slow_links_text(const Finding& group) {
  std::set<std::string> devices;
  for (const Places* member : group.all_members()) devices.insert(member->back().device());
  const std::string rail = devices.size() == 1 && !devices.begin()->empty() ? " " + *devices.begin() : "";
  const std::string links = counted(group.member_count(), "link");
  for (const Place& end : *group.all_members().front()) {
    const auto has_it = [&](const Places* member) {
      return std::ranges::count(*member, end.guid(), &Place::guid) > 0;
    };
    if (group.hosts().empty() && std::ranges::all_of(group.all_members(), has_it))
      return fmt::format("{} of {}", links, end.whole().text());
  }
  return fmt::format("{} ({}{})", links, some_members(group), rail);
}

Sentences word_degraded(const Finding& finding) {
  const auto& shortfall = finding.detail_as<Shortfall>();
  const std::string evidence =
      fmt::format("{} at {}. {} {}.", finding.is_group ? slow_links_text(finding) + " run" : "It runs",
                  rate_text(shortfall.rate), reason_for(shortfall),
                  shortfall.due_gbps ? fmt::format("{} Gb/s", shortfall.gbps()) : rate_text(shortfall.due));
  if (finding.is_harmless()) return {evidence, "Nothing, if it was split or slowed on purpose."};
  if (finding.is_group)
    return {evidence,
            "So many cables do not fail alike. Check their type, and the rates that their switches and "
            "adapters allow."};
  return {evidence, shortfall.rate.width < shortfall.due.width
                        ? "Not all lanes came up. Reseat the cable; if it stays slow, replace it."
                        : ""};
}

std::vector<std::string> brief_degraded(const Finding& finding) {
  const Measurement& gbps = finding.measured("gbps");
  const auto* shortfall = finding.detail_if<Shortfall>();
  return {fmt::format("runs at {} in place of {} Gb/s",
                      shortfall != nullptr ? rate_text(shortfall->rate) : gbps.value.text(),
                      gbps.limit.text())};
}

/// A whole rail or switch has one cause. A lane that is lost is a fault of its own cable.
std::optional<Group> by_shortfall(const Finding& finding) {
  constexpr size_t fewest_for_one_cause = 4;
  const auto& shortfall = finding.detail_as<Shortfall>();
  if (shortfall.rate.width == 1 && shortfall.rate.speed == shortfall.due.speed) return std::nullopt;
  const bool is_one_of_many = shortfall.basis == Basis::own_host || shortfall.basis == Basis::fabric ||
                              shortfall.basis == Basis::option || finding.is_harmless();
  return Group{fmt::format("{} {} {} {}", shortfall.rate.text(), shortfall.gbps(), reason_for(shortfall),
                           to_string(finding.severity)),
               is_one_of_many ? fewest_for_one_cause : most_separate_findings + 1};
}

constexpr Rule link_degraded_rule{
    .name = "link_degraded",
    .kind = FindingKind::degraded,
    .fires =
        "A link has fewer lanes or a lower speed than both ends have enabled, than a cable plan or "
        "--expect-rate says, or than it had before. Or it is slower than the links like it on its switch, on "
        "its host or on the whole fabric. It is info where that looks deliberate.",
    .method =
        "Among the links from one switch to the same model of node, it is slow if it has one lane and they "
        "have more, if another cable between the same two nodes is faster, or if at least two are faster and "
        "at most a tenth are not.\n"
        "Among its host's rails between the same models, it is slow if more than half are faster.\n"
        "Among all links between the same two models, and to the same adapter of hosts with the same name "
        "but for its digits, it is slow if at least four are faster, and two in three of the hosts' or half "
        "of those between switches.\n"
        "These comparisons pass a link if one end cannot go faster. The last two find a whole switch or "
        "rail, which is then one finding, and they pass a rate that --expect or --expect-rate confirms.\n"
        "Four cases look deliberate. A link has two lanes, as has another on its switch, so its port may be "
        "split, though that is no excuse for one rail of a host. Four or more similar links all fall short "
        "of what they have enabled, and no other is faster. Its host has 1, 2, 4 or 8 faster links, so it "
        "may be for storage, unless it has a single lane. Or the faster links on its switch all lead to "
        "hosts with another kind of name.",
    .matters = "A job runs at the pace of its slowest link.",
    .advice = "Check that the cable is rated for that speed and both ports allow it; then reseat it.",
    .word = word_degraded,
    .brief = brief_degraded,
    .groups = {by_shortfall},
};

std::optional<Shortfall> below_what_is_enabled(const Link& link, LinkRate rate) {
  // Many ports enable 8X and 12X that no cable of theirs could carry.
  constexpr unsigned up_to_4x = 0b11111;
  const unsigned widths = link.near->abilities.enabled_widths & link.far->abilities.enabled_widths & up_to_4x;
  const unsigned speeds = link.near->abilities.enabled_speeds & link.far->abilities.enabled_speeds;
  LinkRate due = rate;
  if (widths != 0) due.width = std::max(due.width, static_cast<uint8_t>(std::bit_width(widths) - 1));
  if (speeds != 0) due.speed = std::max(due.speed, static_cast<LinkSpeed>(std::bit_width(speeds) - 1));
  return due != rate ? std::optional(Shortfall{due, Basis::enabled}) : std::nullopt;
}

std::optional<Shortfall> below_its_past(const Link& link, LinkRate rate, const Facts& facts) {
  PortRef planned = facts.planned(link.near);
  if (!planned || !planned->rate || planned.peer() != facts.planned(link.far)) return std::nullopt;
  return planned->rate->gbps() > rate.gbps() ? std::optional(Shortfall{*planned->rate, Basis::earlier})
                                             : std::nullopt;
}

/// People give a rate as it is sold, on the wire, or after coding, and those differ by a few percent.
std::optional<Shortfall> below_demand(LinkRate rate, double gbps, Basis basis) {
  constexpr double near_enough = 0.92;
  if (rate.gbps() >= near_enough * gbps) return std::nullopt;
  return Shortfall{.due = rate, .basis = basis, .due_gbps = gbps};
}

const PlannedRate* rate_in_plan(const Facts& facts, const Link& link) {
  const PortRef planned = facts.evidence.plan ? facts.planned(link.near) : PortRef();
  if (!planned || planned.peer() != facts.planned(link.far)) return nullptr;
  const auto found = facts.evidence.plan->rates.find(planned.id());
  return found != facts.evidence.plan->rates.end() ? &found->second : nullptr;
}

/// No more is due than both ends can do.
std::optional<Shortfall> within_abilities(Shortfall shortfall, const Link& link, LinkRate rate) {
  for (const PortRef end : link.ends()) {
    const auto fastest = end->abilities.fastest_supported;
    if (fastest) shortfall.due.speed = std::max(rate.speed, std::min(shortfall.due.speed, *fastest));
  }
  if (rate.width >= 4) shortfall.due.width = rate.width;
  if (shortfall.due == rate) return std::nullopt;
  // If both ends had 4X enabled, below_what_is_enabled() would have found it. So this may be half of a split
  // port, but a host has no reason to have some of its rails on those.
  const auto has_a_twin = [&](PortRef end) {
    return end.node()->is_switch() && UsualRates::on_switch(end, rate).has_two_lanes;
  };
  if (rate.width == 2 && shortfall.due.speed == rate.speed && shortfall.basis != Basis::own_host &&
      std::ranges::any_of(link.ends(), has_a_twin))
    shortfall.severity = Severity::info;
  return shortfall;
}

/// A handful of slow cables is another generation of hardware; one or a very few is a fault.
bool stands_out(const UsualRates::Siblings& siblings) {
  constexpr size_t fewest_better = 2;
  constexpr Share very_few{1, 10};
  return siblings.better_in_parallel ||
         (siblings.better >= fewest_better &&
          !very_few.is_exceeded(siblings.count - siblings.better, siblings.count));
}

std::optional<Shortfall> below_its_siblings(const Link& link, LinkRate rate) {
  std::optional<Shortfall> shortfall;
  for (PortRef end : link.ends()) {
    if (!end.node()->is_switch()) continue;
    const UsualRates::Siblings siblings = UsualRates::on_switch(end, rate);
    // If all of one switch's cables are like this, the switch may simply be older.
    if (siblings.count > 0 && siblings.better == 0 && rate.width > 1) return std::nullopt;
    const bool single_lane = rate.width == 1 && siblings.best.width > 1;
    // A login or storage host may well have a slower adapter than those beside it.
    const Severity severity = single_lane || siblings.better_of_its_kind ? Severity::warning : Severity::info;
    if (!shortfall && (single_lane || stands_out(siblings)))
      shortfall = {siblings.best, Basis::own_switch, severity, end.node()};
  }
  return shortfall ? within_abilities(*shortfall, link, rate) : std::nullopt;
}

std::optional<Shortfall> below_other_rails(const UsualRates& usual, const Link& link, LinkRate rate) {
  if (link.far.node()->is_switch()) return std::nullopt;
  const RateComparison rails = usual.on_host(link.far, rate);
  if (2 * rails.better <= rails.count) return std::nullopt;
  // Servers are built with 1, 2, 4 or 8 rails, so a slower link beside as many may well be for storage.
  const bool may_be_extra = std::has_single_bit(rails.better) && rate.width > 1;
  return within_abilities({rails.best, Basis::own_host, may_be_extra ? Severity::info : Severity::warning},
                          link, rate);
}

std::optional<Shortfall> below_the_fabric(UsualRates& usual, const Link& link, LinkRate rate) {
  constexpr size_t fewest_better = 4;
  // One of two spines has half of the links, while hosts of one name often come in two generations.
  const Share most = link.far.node()->is_switch() ? Share{1, 2} : Share{2, 3};
  const RateComparison all = usual.on_fabric(link, rate);
  if (all.better < fewest_better || !most.is_reached(all.better, all.count)) return std::nullopt;
  return within_abilities({all.best, Basis::fabric}, link, rate);
}

/// Some adapters enable a width and a speed that they cannot run together, and some sites use slower
/// cables on purpose. Then every cable of that sort falls short in the same way.
bool is_shared_by_its_peers(const Link& link, LinkRate rate) {
  constexpr size_t fewest_alike = 4;
  size_t alike = 0;
  for (PortRef port : link.near.node().ports()) {
    PortRef far = port.peer();
    if (!far || far.node()->type != link.far.node()->type ||
        far.node()->device_id != link.far.node()->device_id || !takes_a_cable(port))
      continue;
    if (port->rate != rate || !below_what_is_enabled({port, far}, rate)) return false;
    ++alike;
  }
  return alike >= fewest_alike && rate.width > 1;
}

/// The first reason for a warning, or else the first for info.
std::optional<Shortfall> shortfall_of(const Facts& facts, UsualRates& usual, const Link& link, LinkRate rate,
                                      double fastest_gbps) {
  auto enabled = below_what_is_enabled(link, rate);
  if (enabled && !is_shared_by_its_peers(link, rate)) return enabled;
  if (enabled) enabled->severity = Severity::info;
  const PlannedRate* planned = rate_in_plan(facts, link);
  const auto demanded = link.far.node()->is_switch() ? std::nullopt : facts.evidence.each_host.gbps;
  if (const auto below =
          planned != nullptr ? below_demand(rate, planned->gbps_due(rate), Basis::plan) : std::nullopt)
    return below;
  if (const auto below = demanded ? below_demand(rate, *demanded, Basis::option) : std::nullopt) return below;
  if (const auto past = below_its_past(link, rate, facts)) return past;
  if (rate.gbps() >= fastest_gbps) return enabled;
  // Where the operator has given the rate, a pattern has nothing to add.
  const PortRef saved = facts.evidence.expected != nullptr ? facts.planned(link.near) : PortRef();
  const bool is_planned = planned != nullptr && planned->fixes_the_rate();
  const bool is_as_meant = is_planned || demanded || (saved && saved->rate == rate);
  std::optional<Shortfall> first = enabled;
  for (const auto& below : {enabled || is_planned ? std::nullopt : below_its_siblings(link, rate),
                            is_as_meant ? std::nullopt : below_other_rails(usual, link, rate),
                            is_as_meant ? std::nullopt : below_the_fabric(usual, link, rate)}) {
    if (below && (!first || below->severity > first->severity)) first = below;
  }
  return first;
}

/// One lane is all that a plane has, and a cable whose planes differ has a finding for that.
bool is_left_to_planes(const Facts& facts, const Link& link, LinkRate rate) {
  return rate == LinkRate{1, LinkSpeed::xdr} ||
         (facts.folded && plane_faults_of(facts.folded->now(), link).is_uneven());
}

Findings find_degraded_links(const Facts& facts) {
  // Most links run at the fabric's best rate, and need not be compared with all their neighbours.
  double fastest_gbps = 0;
  for (const PortRef port : facts.sweep.topology->ports()) {
    if (port->rate && port->rate->gbps() > fastest_gbps && takes_a_cable(port))
      fastest_gbps = port->rate->gbps();
  }
  UsualRates usual(facts);
  Findings findings;
  for (const Link& link : facts.links) {
    const auto rate = link.rate();
    auto shortfall = rate && link.far && takes_a_cable(link.near) && !is_left_to_planes(facts, link, *rate)
                         ? shortfall_of(facts, usual, link, *rate, fastest_gbps)
                         : std::nullopt;
    if (!shortfall) continue;
    shortfall->rate = *rate;
    Finding& finding = findings.emplace_back(link_degraded_rule, shortfall->severity, facts.ends_of(link));
    finding.measure(finding.ends[0], "gbps", rate->gbps(), shortfall->gbps());
    finding.measure(finding.ends[0], "width", rate->width, shortfall->due.width);
    finding.weight = shortfall->gbps() / rate->gbps();
    finding.detail = *shortfall;
    add_beginning(finding, facts.evidence, finding.ends, {EventKind::rate_change});
    add_cable_remarks(finding, facts, CableFault::other);
  }
  return findings;
}

}  // namespace

const FabricFamily degraded_links_family{{&link_degraded_rule}, find_degraded_links};

}  // namespace rdmakit
