#include "report/triage/triage_report.hpp"

#include <algorithm>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "format/list_fields.hpp"
#include "report/findings.hpp"
#include "report/findings_page.hpp"
#include "report/findings_prose.hpp"
#include "report/triage/story.hpp"

namespace rdmakit {
namespace {

// So that the answer fits a screen.
constexpr size_t most_moments = 5;
constexpr size_t most_findings = 3;
constexpr size_t most_sources = 3;

std::vector<std::string> witnesses_of(const Finding& finding) {
  std::vector<std::string> hosts(lead_of(finding).witnesses.begin(), lead_of(finding).witnesses.end());
  std::ranges::sort(hosts, natural_less);
  return hosts;
}

void write_line_ref(JsonWriter& json, const LineRef& source) {
  json.members({{"file", source.file}, {"line", source.line}, {"text", text_or_absent(source.text)}});
}

FieldTable<const FindingRow*> lead_fields(const Logs* logs) {
  using Row = const FindingRow*;
  return {
      {{"cause", Cell::text, In::columns | In::json, "network, host, configuration or job"},
       [](Row f) { return to_string(lead_of(*f->finding).cause); }},
      {{"since", Cell::text, In::csv | In::json, "When it was first seen, in UTC"},
       [](Row f) { return time_value(f->finding->since); }},
      {.spec = {"sources", Cell::elastic, In::csv | In::json, "The first file and line behind it"},
       .value =
           [logs](Row f) {
             const auto sources = sources_of(*f->finding, *logs);
             return sources.empty() ? Value() : Value(sources[0].place());
           },
       .json =
           [logs](JsonWriter& json, Row f) {
             json.objects(sources_of(*f->finding, *logs),
                          [&](const LineRef& each) { write_line_ref(json, each); });
           }},
      hostlist_field<Row>({"witnesses", Cell::elastic, In::csv | In::json, "The hosts that only saw it"},
                          [](Row f) { return witnesses_of(*f->finding); }),
  };
}

std::string time_text(const Moment& moment) {
  return moment.time ? to_local_text(*moment.time) : "(no time)";
}

std::string moment_text(const Moment& moment) {
  return moment.source.text +
         (moment.others > 0 ? fmt::format(", and {} more like it", with_commas(moment.others)) : "");
}

void write_timeline(Page& page, const std::vector<Moment>& timeline, bool verbose) {
  constexpr size_t text_column = 21;
  for (size_t index = 0; index < timeline.size() && (verbose || index < most_moments); ++index)
    page.write(time_text(timeline[index]), Tone::faint)
        .pad_to(text_column)
        .paragraph(moment_text(timeline[index]), text_column);
  if (!timeline.empty()) page.end_line();
}

Passage lead_passage(const FindingRow& row, const Logs& logs, bool verbose, size_t most_quotes) {
  using enum Passage::Part;
  Passage passage{std::string(to_string(row->severity)), tone_of(row->severity)};
  passage.add(sentence, row.evidence);
  const std::vector<LineRef> sources = sources_of(*row.finding, logs);
  for (size_t index = 0; index < sources.size() && (verbose || index < most_quotes); ++index) {
    LineRef source = sources[index];
    if (logs.files.size() == 1) source.file.erase(0, source.file.rfind('/') + 1);
    if (source.line) passage.add(quote, fmt::format("{}: {}", source.place(), source.text));
  }
  if (const auto hosts = witnesses_of(*row.finding);
      !hosts.empty() && lead_of(*row.finding).cause != RootCause::job)
    passage.add(sentence, fmt::format("Only witnesses: {}.", short_hostlist(hosts)));
  if (row->severity > Severity::info || verbose) passage.add(advice, row.advice_text(verbose));
  return passage;
}

std::string drain_sentence(const TriageVerdict& verdict) {
  return verdict.drain.empty() ? "Drain nobody." : fmt::format("Drain {}.", fold_hostlist(verdict.drain));
}

Document triage_document(const Story& story, const TriageFacts& facts, const TriageVerdict& verdict,
                         bool verbose) {
  const auto& job = facts.incident.job;
  Document document{
      .subject = job ? "Triage of job " + job->id : "Triage of a job",
      .facts = {{"Hosts", drain_sentence(verdict)}, {"Next step", story.next_step}, {"Scope", story.scope}}};
  const FindingRows rows = rows_of(verdict.findings, Repeat::nothing);
  std::vector<Paragraph> leads;
  for (const FindingRow& row : rows) leads.push_back({&row});
  add_findings(document, leads, [&](const Paragraph& lead) {
    Passage passage = lead_passage(*lead[0], facts.incident.logs, verbose, most_sources);
    passage.kinds = to_string(lead_of(*lead[0]->finding).cause);
    passage.place = lead[0]->where;
    return passage;
  });
  document.verdict = story.verdict;
  document.tone = verdict.cause < RootCause::job        ? Tone::critical
                  : verdict.cause == RootCause::unknown ? Tone::warning
                                                        : Tone::plain;
  TextTable timeline{{"Time", "What happened", "Source"}};
  for (const Moment& moment : story.timeline)
    timeline.rows.push_back(
        {{time_text(moment)}, {moment_text(moment)}, {moment.source.place(), Tone::faint}});
  if (!timeline.rows.empty())
    document.sections.push_back({.title = "Timeline",
                                 .lead = "The first of each kind of thing that went wrong.",
                                 .tables = {timeline}});
  return document;
}

void write_answer(Page& page, const Story& story, const FindingRows& rows, const TriageFacts& facts,
                  const TriageVerdict& verdict, bool verbose) {
  page.paragraph(story.verdict, 0, Tone::strong);
  page.end_line();
  write_timeline(page, story.timeline, verbose);
  for (size_t index = 0; index < rows.size() && (verbose || index < most_findings); ++index)
    write_passage(page, lead_passage(rows[index], facts.incident.logs, verbose,
                                     rows[index]->severity == Severity::critical ? most_sources : 1));
  if (!verbose && rows.size() > most_findings)
    page.paragraph(fmt::format("... and {} more; -v lists all.", rows.size() - most_findings), prose_indent);
  if (!story.next_step.empty()) write_advice(page, story.next_step, 0);
  if (!rows.empty() || !story.next_step.empty()) page.end_line();
  page.paragraph(drain_sentence(verdict), 0, Tone::strong);
  page.paragraph(story.scope);
}

}  // namespace

std::vector<ColumnSpec> triage_columns() {
  return finding_columns_with(lead_fields(nullptr));
}

Report triage_report(const TriageFacts& facts, const TriageVerdict& verdict, bool verbose) {
  const auto story = std::make_shared<const Story>(facts, verdict);
  const auto& job = facts.incident.job;
  const auto& span = facts.incident.span;
  Report report =
      findings_report(verdict.findings, {.metric_prefix = triage_prefix,
                                         .verbose = verbose,
                                         .more_fields = lead_fields(&facts.incident.logs),
                                         .prose = [&, story, verbose](Page& page, const FindingRows& rows) {
                                           write_answer(page, *story, rows, facts, verdict, verbose);
                                         }});
  report.json = [&, story, findings = std::move(report.json)](JsonWriter& json) {
    json.member("cause", to_string(verdict.cause));
    json.key("drain").values(verdict.drain);
    json.members({{"verdict", story->verdict},
                  {"job", job ? Value(job->id) : Value()},
                  {"since", span ? time_value(span->from) : Value()},
                  {"until", span ? time_value(span->until) : Value()},
                  {"lines", facts.incident.logs.lines},
                  {"known_lines", facts.incident.logs.known_lines},
                  {"skipped_lines", facts.incident.logs.skipped_lines}});
    json.key("nodes").values(facts.hosts);
    findings(json);
    json.key("timeline").objects(story->timeline, [&](const Moment& moment) {
      json.member("time", time_value(moment.time));
      write_line_ref(json, moment.source);
    });
  };
  report.metrics = [&verdict, findings = std::move(report.metrics)](MetricWriter& metrics) {
    findings(metrics);
    metrics.family(fmt::format("{}_cause", triage_prefix), MetricType::gauge, "1 for the verdict.");
    metrics.sample(Labels().add("cause", to_string(verdict.cause)), 1);
  };
  report.html = as_web_page([&, story, verbose] { return triage_document(*story, facts, verdict, verbose); });
  report.problems = story->problems;
  report.failed_check = verdict.cause < RootCause::job;
  // The answer has said so already.
  report.is_verdict = verdict.cause != RootCause::unknown || report.problems.size() > 1;
  return report;
}

Report drain_report(const TriageFacts& facts, const TriageVerdict& verdict) {
  const Report whole = triage_report(facts, verdict, false);
  return {
      .prose = hostlist_prose(verdict.drain), .problems = whole.problems, .failed_check = whole.failed_check};
}

}  // namespace rdmakit
