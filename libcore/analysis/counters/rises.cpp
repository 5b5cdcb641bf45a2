#include "analysis/counters/rises.hpp"

#include "analysis/fabric/facts.hpp"

namespace rdmakit {
namespace {

void add_rises_at(const Facts& facts, PortRef port, std::vector<CounterRise>& rises) {
  if (!facts.sweep.selected.contains(port)) return;
  // An empty port's totals date from when it last had a cable.
  const bool is_empty =
      port->link_is_down() && !port.peer() && !facts.lost_peer(port) && !facts.selection_is_down();
  const Delta delta = facts.delta(port);
  delta.for_each([&](PortCounter counter, const Change& change) {
    if (change.count == 0 || describe(counter).info.symptom == Symptom::none) return;
    if (facts.evidence.suppressed.contains(counter) || (is_empty && change.is_total)) return;
    if (counter == PortCounter::xmit_wait && facts.stalls().explains(port)) return;
    rises.push_back({port, counter, change, change.is_total ? std::nullopt : delta.seconds(),
                     change.is_total ? rise_during_read(facts.sweep, port, counter) : 0});
  });
}

}  // namespace

uint64_t rise_during_read(const Sweep& sweep, PortRef port, PortCounter counter) {
  const auto rises = port ? sweep.rises_during_read.find(port.id()) : sweep.rises_during_read.end();
  if (rises == sweep.rises_during_read.end()) return 0;
  // More than the counter holds is what a clear looks like.
  const uint64_t rise = rises->second[counter].value_or(0);
  return rise <= sweep.sample(port)[counter] ? rise : 0;
}

std::vector<LinkRises> find_rises(const Facts& facts) {
  std::vector<LinkRises> all;
  for (const Link& link : facts.links) {
    std::vector<CounterRise> rises;
    for (const PortRef end : link.ends()) add_rises_at(facts, end, rises);
    if (!rises.empty()) all.push_back({link, std::move(rises), facts.link_downs().explain(link)});
  }
  return all;
}

/// The bits among which the port's errors were counted, as far as that is known.
std::optional<double> bits_behind(const Facts& facts, const CounterRise& rise) {
  const auto rate = link_of(rise.port).rate();
  const auto bits_in = [&](double seconds) {
    return seconds * rate->width * lane_rate(rate->speed).signalling * 1e9;
  };
  if (!rise.change.is_total)
    return rate && rise.seconds ? std::optional(bits_in(*rise.seconds)) : std::nullopt;
  // A port that has carried next to nothing may have been cleared a moment ago.
  constexpr double fewest_bits = 1e10;
  const PortSample& sample = facts.sweep.sample(rise.port);
  const double received = static_cast<double>(sample[PortCounter::rcv_data].value_or(0)) * bytes_per_word * 8;
  if (received >= fewest_bits && !sample.saturated(PortCounter::rcv_data)) return received;
  const auto uptime = rise.port.node()->uptime_seconds;
  return rate && uptime > 0U ? std::optional(bits_in(static_cast<double>(*uptime))) : std::nullopt;
}

std::optional<double> seconds_since_boot(const CounterRise& rise) {
  // The errors of a link's training would make a rate of a shorter time.
  constexpr uint64_t shortest = 3600;
  const auto uptime = rise.port.node()->uptime_seconds;
  return rise.change.is_total && !rise.change.stuck && uptime >= shortest
             ? std::optional(static_cast<double>(*uptime))
             : std::nullopt;
}

}  // namespace rdmakit
