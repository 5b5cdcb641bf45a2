#include "report/fabric/coverage.hpp"

#include <algorithm>

#include "analysis/routes/all_routes.hpp"
#include "base/humanize.hpp"
#include "base/text.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/naming.hpp"
#include "model/fabric/physical.hpp"
#include "model/fabric/subnets.hpp"
#include "model/fabric/tiers.hpp"

namespace rdmakit {
namespace {

bool has_error_counters(const PortSample& sample) {
  return std::any_of(sample.entries().begin(), sample.entries().end(), [](const PortSample::Entry& entry) {
    return entry.known && describe(entry.key).info.symptom != Symptom::none;
  });
}

/// What was done about the inside of the fabric, as sentences that start with a space.
std::string reach_sentences(const Sweep& sweep, std::optional<uint64_t> pairs) {
  uint64_t selected = 0;
  uint64_t left_out = 0;
  for (const PortRef port : sweep.topology->ports()) {
    if (!port.peer() || port.peer() < port || !port.node()->is_switch() || !port.peer().node()->is_switch())
      continue;
    ++(sweep.selected.contains_cable(port) ? selected : left_out);
  }
  std::string text;
  if (sweep.reach != Reach::own_cables && sweep.job.size() < 2) {
    text = " The selection has no two adapters, and so no paths.";
  } else if (sweep.reach != Reach::own_cables) {
    text = fmt::format(" The {} between these {} use {} between switches.",
                       sweep.reach == Reach::static_routes ? "static routes" : "shortest paths",
                       counted(sweep.job.size(), "adapter"), counted(selected, "cable"));
  } else if (left_out > 0) {
    text = fmt::format(" {} links between switches were not checked; --paths adds those that a job uses.",
                       selected == 0 ? "The" : "The other");
  }
  if (pairs > 0U) text += fmt::format(" Followed the routes of {} of adapters.", counted(*pairs, "pair"));
  return text;
}

std::string manager_sentence(const SubnetManagers& managers) {
  const SubnetManagers masters = masters_among(managers);
  if (masters.size() != 1) return "";
  const auto standbys = std::ranges::count_if(
      managers, [](const SubnetManager& each) { return each.state == ManagerState::standby; });
  return fmt::format(" The subnet manager{} is on {}, with {} on standby.",
                     masters[0].subnet.empty() ? "" : " of " + masters[0].subnet, manager_text(masters[0]),
                     standbys == 0 ? "none" : std::to_string(standbys));
}

bool has_something_to_judge(const Sweep& sweep) {
  return sweep.unlisted_clean_ports > 0 || std::ranges::any_of(sweep.topology->ports(), [&](PortRef port) {
           const bool is_selected = sweep.selected.contains(port);
           return is_selected &&
                  ((port.peer() && takes_a_cable(port)) || has_error_counters(sweep.sample(port)) ||
                   readings_of(sweep, port).module || (readings_of(sweep, port).errors && port->rate));
         });
}

std::string why_nothing_was_judged(const Sweep& sweep) {
  const std::vector<NodeRef> nodes = sweep.topology->nodes();
  if (nodes.size() == 1 && sweep.whole)
    return fmt::format("{} has no link, so no fabric was seen", node_text(nodes[0]));
  return "nothing was checked, since no cable and no error counter was read";
}

void add_unjudged_hosts(const Facts& facts, Problems& problems) {
  const HostDemands& demands = facts.evidence.each_host;
  size_t links = 0;
  size_t without_host = 0;
  size_t without_rate = 0;
  for (const Link& link : facts.links) {
    if (!leads_to_a_host(link.near)) continue;
    ++links;
    if (!certain_host_of(*link.far.node())) ++without_host;
    if (!link.rate()) ++without_rate;
  }
  if (links == 0 || !facts.sweep.whole || facts.sweep.has_gap(GapKind::subnet_unread)) {
    problems.push_back(
        {"--expect-ports and --expect-rate need the links of all hosts, and those were not read or saved"});
    return;
  }
  if (demands.ports && without_host > 0)
    problems.push_back(
        {fmt::format("--expect-ports could not count {}, whose adapters do not name their hosts",
                     counted(without_host, "link"))});
  if (demands.gbps && without_rate > 0)
    problems.push_back({fmt::format("--expect-rate could not check {}, whose rate is not known",
                                    counted(without_rate, "link"))});
}

}  // namespace

Coverage::Coverage(const Facts& facts) : evidence_(facts.evidence) {
  const Sweep& sweep = facts.sweep;
  for (const Link& link : facts.links) cables += link.far ? 1U : 0U;
  for (const PortRef port : sweep.topology->ports()) {
    if (sweep.selected.contains(port) && has_error_counters(sweep.sample(port))) ++ports;
  }
  if (evidence_.baseline != nullptr)
    seconds = seconds_between(evidence_.baseline->counter_time(), sweep.counter_time());
  if (const auto& tables = facts.as_read.tables) {
    pairs = count_followed_pairs(facts.as_read);
    adaptive_switches = tables->adaptive_switches();
  }
  if (sweep.is_partitioned()) {
    partitioned_adapters = std::ranges::count_if(sweep.partitions, [&](const auto& table) {
      return !PortRef(*sweep.topology, table.first).node()->is_switch();
    });
  }
  subnets = subnets_of(*sweep.topology);
  std::erase(subnets, "");
  if (sweep.physical) count_physical_layer();
}

void Coverage::count_physical_layer() {
  const Sweep& sweep = evidence_.sweep;
  // A selection is made after the sound ports have been left out, so their count no longer fits it.
  if (sweep.selects_every_port()) with_rates_ = with_either_ = sweep.physical->sound_ports;
  for (const PortRef port : sweep.topology->ports()) {
    if (!sweep.selected.contains(port) || port->link_is_down() || !takes_a_cable(port)) continue;
    const PortReadings& readings = readings_of(sweep, port);
    ++linked_;
    if (readings.errors) ++with_rates_;
    if (readings.module) ++with_module_;
    if (readings.errors || readings.module) ++with_either_;
  }
}

std::optional<uint64_t> Coverage::physical_ports() const {
  return evidence_.sweep.physical || evidence_.wants_physical ? std::optional(with_either_) : std::nullopt;
}

std::string_view Coverage::compared_with() const {
  if (evidence_.expected != nullptr) return evidence_.plan ? "plan" : "saved";
  return evidence_.baseline != nullptr ? "baseline" : "itself";
}

std::string Coverage::counters_sentences() const {
  const Sweep& sweep = evidence_.sweep;
  const std::string clean =
      sweep.unlisted_clean_ports == 0
          ? ""
          : fmt::format(" ibqueryerrors found no errors on {}.",
                        counted(sweep.unlisted_clean_ports, ports > 0 ? "other port" : "port"));
  std::string text = fmt::format("Checked {} and the error counters of {}", counted(cables, "cable"),
                                 counted(ports, "port"));
  if (ports == 0) return text + (clean.empty() ? ": none were read or saved." : "." + clean);
  if (evidence_.baseline != nullptr) {
    text += seconds ? fmt::format(", for changes in {}.", human_duration(Seconds(*seconds)))
                    : ", for changes since the baseline.";
  } else if (evidence_.past) {
    text += ". These are totals, since the history has no earlier sweep.";
  } else {
    text += fmt::format(". These are totals, and their age is unknown: {} judges only what changes.",
                        sweep.time && !sweep.host ? "-i 10" : "--since");
  }
  return text + clean;
}

std::string Coverage::comparison_sentence() const {
  std::vector<std::string> demands;
  if (const auto links = evidence_.each_host.ports) demands.push_back(counted(*links, "link"));
  if (const auto gbps = evidence_.each_host.gbps) demands.push_back(fmt::format("{} Gb/s", *gbps));
  const std::string of_hosts =
      demands.empty() ? "" : fmt::format(" Each host was expected to have {}.", join(demands, " of "));
  if (evidence_.expected != nullptr)
    return fmt::format(" The cabling was compared with {}{}.{}", evidence_.expected_from,
                       evidence_.plan && evidence_.plan->rates.empty() ? ", which gives no rates" : "",
                       of_hosts);
  if (evidence_.baseline != nullptr) return " The cabling was compared with the baseline." + of_hosts;
  return (cables > 0 ? " The cabling was compared only with itself; --expect takes a plan."
                     : " No cabling was compared.") +
         of_hosts;
}

std::string Coverage::physical_sentence() const {
  const auto& layer = evidence_.sweep.physical;
  if (with_either_ == 0 && evidence_.wants_physical) return " No port reported its physical layer.";
  if (!layer || (with_either_ == 0 && layer->is_one_turn)) return "";
  const std::string_view rest = layer->ran_out_of_time
                                    ? " The time for that ran out, and --phy waits for all."
                                : layer->is_one_turn ? " The others have their turn in the next nine runs."
                                                     : "";
  if (with_either_ == 0) return fmt::format(" No port gave bit error rates.{}", rest);
  return fmt::format(" Of {} with a link, {} gave bit error rates and {} a module.{}",
                     counted(linked_, "port"), with_commas(with_rates_), with_commas(with_module_), rest);
}

std::string Coverage::subnets_sentence() const {
  std::vector<std::string> sizes;
  for (const std::string& subnet : subnets) {
    const auto switches = std::ranges::count_if(evidence_.sweep.topology->nodes(), [&](NodeRef node) {
      return node->is_switch() && node.port_count() > 0 && node.first_port()->subnet == subnet;
    });
    sizes.push_back(fmt::format("{} ({})", subnet, counted(static_cast<uint64_t>(switches), "switch")));
  }
  return sizes.empty()
             ? ""
             : fmt::format(" That covers the subnet{} {}.", sizes.size() > 1 ? "s" : "", join(sizes, ", "));
}

std::string Coverage::routing_sentence() const {
  if (adaptive_switches.value_or(0) == 0) return "";
  return fmt::format(
      " Adaptive routing is on in {}, so that covers only their default routes, and a credit loop among the "
      "others is not seen.",
      counted(adaptive_switches.value_or(0), "switch"));
}

std::string Coverage::sentences(bool verbose) const {
  const Sweep& sweep = evidence_.sweep;
  std::string text = counters_sentences() + subnets_sentence();
  if (evidence_.past && sweep.host && sweep.time)
    text += fmt::format(" The sweep is from {}.", to_local_text(*sweep.time));
  if (!evidence_.found_history.empty())
    text += fmt::format(" The baseline and the open faults are from {}; --totals leaves it out.",
                        evidence_.found_history);
  std::string managers;
  for (const std::string& subnet : verbose ? subnets_of(*sweep.topology) : std::vector<std::string>())
    managers += manager_sentence(managers_on(subnet, sweep.managers));
  const std::string partitions = partitioned_adapters ? fmt::format(" Compared the partitions of {}.",
                                                                    counted(*partitioned_adapters, "adapter"))
                                                      : "";
  return text + physical_sentence() + reach_sentences(sweep, pairs) + routing_sentence() + partitions +
         comparison_sentence() + managers;
}

Problems find_unjudged(const Facts& facts) {
  Problems problems;
  // A gap says more exactly why.
  if (std::ranges::all_of(facts.sweep.gaps, &Gap::elsewhere) && !facts.selection_is_down() &&
      !has_something_to_judge(facts.sweep))
    problems.push_back({why_nothing_was_judged(facts.sweep)});
  if (facts.evidence.each_host.ports || facts.evidence.each_host.gbps) add_unjudged_hosts(facts, problems);
  return problems;
}

}  // namespace rdmakit
