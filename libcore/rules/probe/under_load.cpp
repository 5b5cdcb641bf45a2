// Adapters that are slow, fail or count errors when they carry all that they can.
#include <algorithm>

#include "analysis/probe/load.hpp"
#include "rules/probe/families.hpp"

namespace rdmakit {
namespace {

constexpr Rule slow_adapter_rule{
    .name = "slow_adapter",
    .kind = FindingKind::degraded,
    .fires =
        "With --load: an adapter stays below 80% of its rail's median rate with every partner, also with "
        "good ones. That takes four adapters on the rail. It is info if it could not be tested again, or "
        "while a link loses packets.",
    .matters = "A job runs at the pace of its slowest adapter.",
    .advice = "Run rdmastat check on that host, which finds a slow link or PCIe slot.",
    .word = word_as_made,
    .closing = Closing::not_kept,
};

constexpr Rule errors_under_load_rule{
    .name = "errors_under_load",
    .kind = FindingKind::physical,
    .fires =
        "With --load: an adapter's counters of damage or flaps rose during the run. It is graded as rdmastat "
        "check would.",
    .matters = "The cable passes light traffic, and damages packets under a job's.",
    .advice = "Reseat and clean both ends of the cable; if it goes on, replace it.",
    .word = word_as_made,
    .closing = Closing::not_kept,
};

constexpr Rule transfer_failed_rule{
    .name = "transfer_failed",
    .kind = FindingKind::discard,
    .fires =
        "With --load: writes between two adapters failed, and neither is slow. It is critical if the data "
        "arrived wrong.",
    .matters = "A job's connection between them would fail too.",
    .advice = "Test each of the two with another host, with rdmaprobe --load or ibkv.",
    .word = word_as_made,
    .drains = never,
    .closing = Closing::not_kept,
};

Finding slow_adapter_finding(const ProbeFacts& facts, const ProbedAdapter& adapter,
                             const AdapterRates& rates) {
  const bool is_sure = rates.was_retested && std::ranges::all_of(facts.losses, [](const Trouble& each) {
                         return each.adapter().has_value();
                       });
  Finding finding =
      finding_at(slow_adapter_rule, is_sure ? Severity::warning : Severity::info, adapter.place(),
                 {{"tx_gbps", rates.sending, rates.usual}, {"rx_gbps", rates.receiving, rates.usual}});
  finding.detail = Sentences{
      fmt::format("At best it sends {:.3g} Gb/s and receives {:.3g}, where the median of its rail is {:.3g}.",
                  rates.sending.value_or(0), rates.receiving.value_or(0), rates.usual.value_or(0))};
  return finding;
}

void add_failed_transfers(const ProbeRun& run, const std::vector<AdapterRates>& rates, Findings& findings) {
  constexpr size_t most_named = 3;
  for (const bool is_corrupt : {true, false}) {
    std::vector<std::string> texts;
    for (const Transfer& each : run.transfers) {
      const bool has_failed = !each.error.empty() && !rates[each.from].is_slow() && !rates[each.to].is_slow();
      if (is_corrupt ? !each.is_corrupt : !has_failed) continue;
      texts.push_back(fmt::format("from {} to {}{}", run.adapters[each.from].place().text(),
                                  run.adapters[each.to].place().text(),
                                  is_corrupt ? "" : " (" + each.error + ")"));
    }
    if (texts.empty()) continue;
    findings.emplace_back(transfer_failed_rule, is_corrupt ? Severity::critical : Severity::warning).detail =
        Sentences{fmt::format("{} {}.", is_corrupt ? "Wrong data arrived" : "Writes failed",
                              some_of(texts, most_named))};
  }
}

Findings find_faults_under_load(const ProbeFacts& facts) {
  const ProbeRun& run = facts.run;
  const std::vector<AdapterRates> rates = rates_under_load(run);
  Findings findings;
  for (AdapterId id = 0; id < run.adapters.size(); ++id) {
    const ProbedAdapter& adapter = run.adapters[id];
    if (rates[id].is_slow()) findings.push_back(slow_adapter_finding(facts, adapter, rates[id]));
    for (const CountedErrors& errors : adapter.errors)
      findings.emplace_back(errors_under_load_rule, errors.severity, Places{adapter.place()}).detail =
          Sentences{errors.evidence};
  }
  add_failed_transfers(run, rates, findings);
  return findings;
}

}  // namespace

const ProbeFamily under_load_family{{&slow_adapter_rule, &errors_under_load_rule, &transfer_failed_rule},
                                    find_faults_under_load};

}  // namespace rdmakit
