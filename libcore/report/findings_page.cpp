#include "report/findings_page.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "base/time_zone.hpp"
#include "base/version.hpp"
#include "format/html_writer.hpp"

namespace rdmakit {
namespace {

// So that a flood of findings leaves a page that opens.
constexpr size_t most_passages = 300;
constexpr size_t most_members_listed = 12;
constexpr size_t most_problems_listed = 1000;

Section section_of(std::string title, const std::vector<Paragraph>& paragraphs, const PassageOf& word) {
  Section section{std::move(title)};
  for (const Paragraph& paragraph : std::span(paragraphs).first(std::min(paragraphs.size(), most_passages)))
    section.passages.push_back(word(paragraph));
  if (paragraphs.size() > most_passages)
    section.closing =
        fmt::format("There are {} more, which --json lists.", with_commas(paragraphs.size() - most_passages));
  return section;
}

void add_circumstances(Document& document, const Report& report, const Origin& origin) {
  if (report.time || report.host) {
    const std::string host = report.host.value_or(origin.host);
    document.facts.emplace_back(
        "Read", fmt::format("{}{}", report.time ? to_zoned_text(*report.time) : "At an unknown time",
                            host.empty() ? "" : ", from " + host));
  }
  document.facts.emplace_back("Written", fmt::format("{}, on {}, by {} {}", to_zoned_text(origin.time),
                                                     origin.host, origin.tool, version()));
  for (const std::string& note : report.notes) document.facts.emplace_back("Note", note);
  for (const Problem& problem :
       std::span(report.problems).first(std::min(report.problems.size(), most_problems_listed)))
    document.problems.push_back(problem.error);
  if (report.problems.size() > most_problems_listed)
    document.problems.push_back(fmt::format("and {} more, which --json lists",
                                            with_commas(report.problems.size() - most_problems_listed)));
  // A partial reading must never look like a clean bill.
  if (report.problems.empty()) return;
  if (document.tone != Tone::critical) document.tone = Tone::warning;
  if (report.is_verdict) document.verdict = "Incomplete. " + document.verdict;
}

}  // namespace

Passage page_passage(const Paragraph& paragraph, bool verbose) {
  Passage passage = passage_of(paragraph, verbose);
  if (verbose) return passage;
  const std::vector<const Places*> members = paragraph[0]->finding->all_members();
  std::vector<std::pair<Passage::Part, std::string>> listed;
  for (const Places* member : std::span(members).first(std::min(members.size(), most_members_listed)))
    listed.emplace_back(Passage::Part::member, heading_of(*member));
  if (members.size() > listed.size())
    listed.emplace_back(Passage::Part::member, fmt::format("and {} more; -v lists all",
                                                           with_commas(members.size() - listed.size())));
  passage.lines.insert(passage.lines.begin() + 1, listed.begin(), listed.end());
  return passage;
}

void add_findings(Document& document, const std::vector<Paragraph>& paragraphs, const PassageOf& word) {
  std::vector<Paragraph> serious;
  std::vector<Paragraph> notes;
  for (const Paragraph& each : paragraphs)
    (each[0]->finding->severity > Severity::info ? serious : notes).push_back(each);
  document.verdict = serious.empty() && !notes.empty() ? "Nothing needs attention" : tally_of(serious);
  document.tone = serious.empty() ? Tone::good : tone_of(serious[0][0]->finding->severity);
  size_t count = 0;
  const auto numbered = [&](const Paragraph& paragraph) {
    Passage passage = word(paragraph);
    passage.anchor = fmt::format("finding-{}", count++);
    std::vector<std::string> rules;
    for (const FindingRow* row : paragraph) rules.emplace_back(row->finding->rule->name);
    passage.rules = fmt::format("{} {}", rules.size() == 1 ? "Rule" : "Rules", join(rules, ", "));
    return passage;
  };
  if (!serious.empty()) document.sections.push_back(section_of("Findings", serious, numbered));
  if (notes.empty()) return;
  document.sections.push_back(
      section_of(fmt::format("For information ({})", with_commas(notes.size())), notes, numbered));
  document.sections.back().is_folded = true;
}

Document findings_document(std::string subject, const Findings& ranked, std::string scope, bool verbose) {
  Document document{.subject = std::move(subject), .facts = {{"Scope", std::move(scope)}}};
  const FindingRows rows = rows_of(ranked, Repeat::nothing);
  add_findings(document, paragraphs_of(rows, verbose),
               [&](const Paragraph& each) { return page_passage(each, verbose); });
  return document;
}

decltype(Report::html) as_web_page(std::function<Document()> document) {
  return [make = std::move(document)](Sink& sink, const Report& report, const Origin& origin) {
    Document whole = make();
    add_circumstances(whole, report, origin);
    write_html(sink, whole);
  };
}

}  // namespace rdmakit
