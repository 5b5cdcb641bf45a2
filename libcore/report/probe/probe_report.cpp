#include "report/probe/probe_report.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/probe/load.hpp"
#include "base/text.hpp"
#include "report/findings.hpp"
#include "report/findings_page.hpp"

namespace rdmakit {
namespace {

struct ProbeCounts {
  uint64_t sent = 0;
  uint64_t lost = 0;
  uint64_t large_lost = 0;
  uint64_t unjudged = 0;

  void add(const ProbeFlow& flow) {
    for (const auto& pass : {flow.first, flow.again}) {
      if (!pass) continue;
      sent += pass->all_sent();
      lost += pass->all_lost();
      large_lost += pass->lost[large_probe];
      unjudged += pass->unjudged;
    }
  }
  /// Null where nothing was judged.
  Value known(uint64_t count) const { return sent > 0 ? Value(count) : Value(); }
};

/// Without the flows between rails that are apart.
struct ProbeTotals {
  explicit ProbeTotals(const ProbeFacts& facts)
      : out(facts.run.adapters.size()), in(out.size()), rates(rates_under_load(facts.run)) {
    for (const ProbeFlow& flow : facts.run.flows) {
      if (!facts.survey.counts(flow)) continue;
      ++flows;
      for (ProbeCounts* counts : {&all, &out[flow.from], &in[flow.to]}) counts->add(flow);
    }
  }

  size_t flows = 0;
  ProbeCounts all;
  std::vector<ProbeCounts> out;  ///< By adapter.
  std::vector<ProbeCounts> in;
  std::vector<AdapterRates> rates;
};

void write_adapters(JsonWriter& json, const ProbeRun& run, const ProbeTotals& totals) {
  json.objects(run.adapters, [&](const ProbedAdapter& each) {
    const auto id = static_cast<size_t>(&each - run.adapters.data());
    json.members(fields_of(each.place()));
    json.members({{"rank", each.rank},
                  {"rail", run.rails[each.rail]},
                  {"network", text_or_absent(each.network)},
                  {"address", text_or_absent(each.address)},
                  {"lid", each.lid != 0 ? Value(each.lid) : Value()},
                  {"mtu", each.mtu != 0 ? Value(each.mtu) : Value()},
                  {"obstacle", text_or_absent(each.obstacle)},
                  {"tx_probes", totals.out[id].sent},
                  {"tx_lost", totals.out[id].known(totals.out[id].lost)},
                  {"rx_probes", totals.in[id].sent},
                  {"rx_lost", totals.in[id].known(totals.in[id].lost)},
                  {"tx_gbps", totals.rates[id].sending},
                  {"rx_gbps", totals.rates[id].receiving}});
  });
}

struct PathRow {
  std::vector<const ProbeFlow*> flows;
  std::optional<double> gbps;
};

void write_path(JsonWriter& json, const ProbeFacts& facts, const PathRow& row) {
  ProbeCounts counts;
  std::optional<double> quickest;
  std::vector<const ProbeFlow*> traced;
  for (const ProbeFlow* flow : row.flows) {
    counts.add(*flow);
    if (const auto time = facts.survey.round_trip(*flow, flow->first.value_or(FlowTally())))
      quickest = std::min(quickest.value_or(*time), *time);
    if (!flow->hops.empty()) traced.push_back(flow);
  }
  json.members({{"flows", row.flows.size()},
                {"sent", counts.sent},
                {"lost", counts.known(counts.lost)},
                {"large_lost", counts.known(counts.large_lost)},
                {"unjudged", counts.unjudged},
                {"round_trip_seconds", quickest},
                {"gbps", row.gbps}});
  json.key("traces").objects(traced, [&](const ProbeFlow* flow) {
    ProbeCounts own;
    own.add(*flow);
    json.members({{"sent", own.sent}, {"lost", own.lost}});
    json.key("hops").array([&] {
      for (const std::string& hop : flow->hops) json.value(text_or_absent(hop));
    });
  });
}

void write_paths(JsonWriter& json, const ProbeFacts& facts) {
  const ProbeRun& run = facts.run;
  std::map<std::pair<AdapterId, AdapterId>, PathRow> rows;
  for (const ProbeFlow& flow : run.flows) rows[{flow.from, flow.to}].flows.push_back(&flow);
  for (const Transfer& each : run.transfers) {
    std::optional<double>& best = rows[{each.from, each.to}].gbps;
    if (each.seconds > 0) best = std::max(best.value_or(0), each.gbps());
  }
  std::vector<NamedValues> ends;
  ends.reserve(run.adapters.size());
  for (const ProbedAdapter& each : run.adapters) ends.push_back(fields_of(each.place()));
  json.objects(rows, [&](const auto& row) {
    json.key("from").object([&] { json.members(ends[row.first.first]); });
    json.key("to").object([&] { json.members(ends[row.first.second]); });
    write_path(json, facts, row.second);
  });
}

std::string load_sentence(const ProbeRun& run, const ProbeTotals& totals) {
  if (!run.had_load) return " Light probes do not show a weak cable or a slow adapter; --load does.";
  std::vector<double> rates;
  for (const AdapterRates& each : totals.rates) {
    if (each.sending) rates.push_back(*each.sending);
  }
  if (rates.empty()) return "";
  const bool were_compared =
      std::ranges::any_of(totals.rates, [](const AdapterRates& each) { return each.usual.has_value(); });
  return fmt::format(" Under load, {} wrote at {:.3g} to {:.3g} Gb/s{}.", counted(rates.size(), "adapter"),
                     std::ranges::min(rates), std::ranges::max(rates),
                     were_compared ? "" : ", which are too few to compare");
}

std::string scope_of(const ProbeRun& run, const ProbeTotals& totals) {
  std::set<std::string_view> hosts;
  size_t adapters = 0;
  for (size_t id = 0; id < run.adapters.size(); ++id) {
    if (totals.out[id].sent == 0) continue;
    hosts.insert(run.adapters[id].host);
    ++adapters;
  }
  if (adapters == 0) return "Nothing was probed.";
  std::string text =
      fmt::format("Sent {} over {} from {} of {}, and {} lost.", counted(totals.all.sent, "probe"),
                  counted(totals.flows, "flow"), counted(adapters, "adapter"), counted(hosts.size(), "host"),
                  totals.all.lost == 0   ? "none was"
                  : totals.all.lost == 1 ? "1 was"
                                         : with_commas(totals.all.lost) + " were");
  if (totals.all.unjudged > 0)
    text +=
        fmt::format(" {} more met a busy process, and were not judged.", with_commas(totals.all.unjudged));
  return text + " Links that no flow happened to cross are not covered." + load_sentence(run, totals);
}

/// An adapter of which nothing is known must not pass for a sound one.
void add_untested(const ProbeRun& run, const ProbeTotals& totals, const ProbeFacts& facts,
                  Problems& problems) {
  constexpr size_t most_named = 6;
  std::set<uint32_t> absent;
  for (const AbsentRank& each : run.absent) {
    absent.insert(each.rank);
    problems.push_back({fmt::format("{} {}", each.title(), each.cause),
                        {{"rank", each.rank}, {"host", text_or_absent(each.host)}}});
  }
  std::set<std::optional<AdapterId>> blamed;
  for (const Trouble& each : facts.losses) blamed.insert(each.adapter());
  Places unprobed;
  Places unloaded;
  for (AdapterId id = 0; id < run.adapters.size(); ++id) {
    const ProbedAdapter& each = run.adapters[id];
    if (!each.obstacle.empty() || absent.contains(each.rank) || blamed.contains(id)) continue;
    if (totals.out[id].sent == 0 || totals.in[id].sent == 0) {
      unprobed.push_back(each.place());
    } else if (run.had_load && !totals.rates[id].sending) {
      unloaded.push_back(each.place());
    }
  }
  if (!unprobed.empty())
    problems.push_back(
        {fmt::format("no probes from or to {} could be judged, for want of a peer that answered",
                     some_places(unprobed, most_named))});
  if (!unloaded.empty())
    problems.push_back(
        {fmt::format("{} carried no load; that takes a partner on the same rail, and is not possible on EFA",
                     some_places(unloaded, most_named))});
  if (totals.flows == 0 && problems.empty()) problems.push_back({"no adapter could be probed"});
}

/// A row for each host and a column for each rail. An adapter that a finding names has that finding's
/// colour, unless its cell is faint for having nothing to show.
TextTable matrix_of(const ProbeRun& run, const Findings& findings,
                    const std::function<TextCell(size_t)>& cell_of) {
  std::map<std::pair<std::string, std::string>, Severity> blamed;
  for (const Finding& finding : findings) {
    Places places = finding.first_ends_of_members();
    places.insert(places.end(), finding.ends.begin(), finding.ends.end());
    for (const Place& place : places) {
      Severity& worst = blamed.try_emplace({place.host(), place.device()}, Severity::info).first->second;
      worst = std::max(worst, finding.severity);
    }
  }
  TextTable table{{"Host"}};
  table.headings.insert(table.headings.end(), run.rails.begin(), run.rails.end());
  std::map<std::string, std::vector<TextCell>, decltype(&natural_less)> rows(natural_less);
  for (size_t id = 0; id < run.adapters.size(); ++id) {
    const ProbedAdapter& each = run.adapters[id];
    std::vector<TextCell>& row = rows.try_emplace(each.host, table.headings.size()).first->second;
    row[0] = {each.host};
    TextCell& cell = row.at(each.rail + 1) = cell_of(id);
    const auto blame = blamed.find({each.place().host(), each.device});
    if (blame != blamed.end() && blame->second > Severity::info && cell.tone != Tone::faint)
      cell.tone = tone_of(blame->second);
  }
  for (auto& [host, row] : rows) table.rows.push_back(std::move(row));
  return table;
}

Document probe_document(const ProbeRun& run, const ProbeTotals& totals, const Findings& findings,
                        bool verbose) {
  const auto loss_of = [&](size_t id) {
    const uint64_t sent = totals.out[id].sent + totals.in[id].sent;
    const uint64_t lost = totals.out[id].lost + totals.in[id].lost;
    if (sent == 0) return TextCell{"not probed"};
    if (lost == 0) return TextCell{"0", Tone::faint};
    return TextCell{fmt::format("{:.3g}%", 100.0 * static_cast<double>(lost) / static_cast<double>(sent))};
  };
  const auto rate_of = [&](size_t id) {
    const auto text = [](std::optional<double> gbps) { return gbps ? fmt::format("{:.3g}", *gbps) : "-"; };
    return TextCell{text(totals.rates[id].sending) + " / " + text(totals.rates[id].receiving)};
  };
  Document document = findings_document("RDMA probe", findings, scope_of(run, totals), verbose);
  document.sections.push_back({.title = "Loss by host and rail",
                               .lead = "The share of the probes from and to each adapter that were lost. One "
                                       "bad adapter also costs its peers some.",
                               .tables = {matrix_of(run, findings, loss_of)}});
  if (run.had_load) {
    document.sections.push_back({.title = "Rate by host and rail",
                                 .lead = "Each adapter's best rate under load in Gb/s, sending / receiving.",
                                 .tables = {matrix_of(run, findings, rate_of)}});
  }
  return document;
}

void write_probe_metrics(MetricWriter& metrics, const ProbeRun& run, const ProbeTotals& totals) {
  const auto family = [&](std::string_view name, std::string_view help, const auto& value_of) {
    metrics.family(fmt::format("{}_{}", probe_prefix, name), MetricType::gauge, help);
    for (size_t id = 0; id < run.adapters.size(); ++id) {
      for (const bool is_out : {true, false}) {
        Labels labels;
        for (const auto& [label, value] : fields_of(run.adapters[id].place())) labels.add(label, value);
        if (const std::optional<double> value = value_of(id, is_out))
          metrics.sample(labels.add("direction", is_out ? "tx" : "rx"), *value);
      }
    }
  };
  family("loss_ratio", "The share of the probes from or to an adapter that were lost.",
         [&](size_t id, bool is_out) {
           const ProbeCounts& counts = (is_out ? totals.out : totals.in)[id];
           return counts.sent > 0
                      ? std::optional(static_cast<double>(counts.lost) / static_cast<double>(counts.sent))
                      : std::nullopt;
         });
  family("rate_bytes_per_second", "The best rate of an adapter's writes under load.",
         [&](size_t id, bool is_out) {
           const auto gbps = is_out ? totals.rates[id].sending : totals.rates[id].receiving;
           return gbps ? std::optional(*gbps * 1e9 / 8) : std::nullopt;
         });
}

}  // namespace

Report probe_report(const ProbeFacts& facts, const Findings& findings, bool verbose) {
  const ProbeRun& run = facts.run;
  const auto totals = std::make_shared<const ProbeTotals>(facts);
  Report report = findings_report(findings, {.scope = scope_of(run, *totals),
                                             .metric_prefix = probe_prefix,
                                             .summary = {{"probe", "result"},
                                                         {"version", probe_result_version},
                                                         {"ranks", run.ranks},
                                                         {"load", run.had_load}},
                                             .verbose = verbose});
  report.json = [&facts, totals, head = std::move(report.json)](JsonWriter& json) {
    head(json);
    write_adapters(json.key("adapters"), facts.run, *totals);
    write_paths(json.key("paths"), facts);
  };
  report.metrics = [&run, totals, head = std::move(report.metrics)](MetricWriter& metrics) {
    head(metrics);
    write_probe_metrics(metrics, run, *totals);
  };
  report.html = as_web_page(
      [&run, totals, &findings, verbose] { return probe_document(run, *totals, findings, verbose); });
  report.problems = run.problems;
  add_untested(run, *totals, facts, report.problems);
  return report;
}

}  // namespace rdmakit
