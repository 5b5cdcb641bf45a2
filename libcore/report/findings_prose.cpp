#include "report/findings_prose.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"

namespace rdmakit {
namespace {

constexpr size_t prose_indent = 10;
constexpr size_t most_paragraphs_per_rule = 20;
constexpr size_t most_notes_per_rule = 8;

/// The findings about one place. The first is the worst.
using Paragraph = std::vector<const WordedFinding*>;

void write_heading(Page& page, const Paragraph& paragraph) {
  const WordedFinding& first = *paragraph[0];
  std::vector<std::string> kinds;
  for (const WordedFinding* finding : paragraph) {
    const std::string kind(to_string(finding->rule->kind));
    if (std::count(kinds.begin(), kinds.end(), kind) == 0) kinds.push_back(kind);
  }
  page.write(to_upper(to_string(first.severity)), tone_of(first.severity)).pad_to(prose_indent);
  if (first.ends.empty()) {
    page.write(kinds[0] + ": ", Tone::strong);
  } else {
    page.paragraph(fmt::format("{}: {}", join(kinds, ", "), place_text(first.ends)), prose_indent,
                   Tone::strong);
  }
}

std::string past_of(const WordedFinding& finding) {
  if (!finding.since) return "";
  constexpr std::array<std::string_view, 3> trends{", and getting better", ", at a steady pace",
                                                   ", and getting worse"};
  return fmt::format(" Seen since {}{}.", to_local_text(*finding.since),
                     finding.trend ? trends[static_cast<size_t>(*finding.trend)] : "");
}

/// A lesser finding at the same place is usually a symptom of the first. A wrong setting is none, and neither
/// is anything beside congestion.
Paragraph with_own_advice(const Paragraph& paragraph) {
  Paragraph advised{paragraph[0]};
  for (const WordedFinding* finding : paragraph) {
    const bool stands_alone =
        finding->rule->kind == FindingKind::config || paragraph[0]->rule->kind == FindingKind::congestion;
    if (stands_alone && finding->severity > Severity::info &&
        std::ranges::count(advised, finding->advice, &WordedFinding::advice) == 0)
      advised.push_back(finding);
  }
  return advised;
}

void write_paragraph(Page& page, const Paragraph& paragraph, bool verbose) {
  write_heading(page, paragraph);
  for (const WordedFinding* finding : paragraph) {
    page.paragraph(finding->evidence + (finding == paragraph[0] || verbose ? past_of(*finding) : ""),
                   prose_indent);
    if (!verbose) continue;
    for (const auto& member : finding->members)
      page.pad_to(prose_indent).write("- ").paragraph(place_text(member), prose_indent + 2);
  }
  if (const auto share = paragraph[0]->exposure;
      share && (verbose || paragraph[0]->severity > Severity::info)) {
    page.paragraph(share > 0.0 ? fmt::format("{:.3g}% of the job's static routes cross it.", *share * 100)
                               : "None of the job's static routes crosses it, but adaptive routing may.",
                   prose_indent);
  }
  if (const auto& reason = paragraph[0]->acknowledged)
    page.paragraph("Acknowledged: " + *reason, prose_indent);
  if (paragraph[0]->severity == Severity::info && !verbose) return;
  for (const WordedFinding* finding : verbose ? paragraph : with_own_advice(paragraph)) {
    page.pad_to(prose_indent).write("-> ", Tone::good);
    page.paragraph(
        verbose ? fmt::format("{} (Rule {}.)", finding->advice, finding->rule->name) : finding->advice,
        prose_indent + 3);
  }
  page.end_line();
}

std::string tally_of(const std::vector<WordedFinding>& findings) {
  std::vector<std::string> counts;
  for (const Severity severity : {Severity::critical, Severity::warning, Severity::info}) {
    if (const auto count = count_of(findings, severity); count > 0) {
      counts.push_back(severity == Severity::warning
                           ? counted(count, "warning")
                           : fmt::format("{} {}", with_commas(count), to_string(severity)));
    }
  }
  return counts.empty() ? "No findings" : join(counts, ", ");
}

}  // namespace

Tone tone_of(Severity severity) {
  return severity == Severity::critical  ? Tone::critical
         : severity == Severity::warning ? Tone::warning
                                         : Tone::faint;
}

uint64_t count_of(const std::vector<WordedFinding>& findings, Severity severity) {
  return static_cast<uint64_t>(std::count_if(findings.begin(), findings.end(),
                                             [&](const WordedFinding& f) { return f.severity == severity; }));
}

std::vector<size_t> leaders_of(const std::vector<WordedFinding>& findings) {
  std::map<std::string, size_t> first_at;
  std::vector<size_t> leaders;
  for (const WordedFinding& finding : findings) {
    const size_t own = leaders.size();
    leaders.push_back(
        finding.ends.empty() ? own : first_at.try_emplace(place_text(finding.ends), own).first->second);
  }
  return leaders;
}

void write_findings_prose(Page& page, const std::vector<WordedFinding>& findings, const std::string& scope,
                          bool verbose) {
  std::map<size_t, Paragraph> paragraphs;
  const std::vector<size_t> leaders = leaders_of(findings);
  for (size_t i = 0; i < findings.size(); ++i) {
    const bool is_aside =
        findings[i].severity == Severity::info && findings[leaders[i]].severity != Severity::info;
    if (verbose || !is_aside) paragraphs[leaders[i]].push_back(&findings[i]);
  }
  const auto run_of = [](const Paragraph& paragraph) {
    return std::pair(paragraph[0]->severity, paragraph[0]->rule);
  };
  std::map<std::pair<Severity, const Rule*>, size_t> written;
  std::map<std::pair<Severity, const Rule*>, size_t> all;
  for (const auto& [leader, paragraph] : paragraphs) ++all[run_of(paragraph)];
  for (const auto& [leader, paragraph] : paragraphs) {
    const auto run = run_of(paragraph);
    const size_t most = verbose                       ? all[run]
                        : run.first == Severity::info ? most_notes_per_rule
                                                      : most_paragraphs_per_rule;
    if (++written[run] > most) continue;
    write_paragraph(page, paragraph, verbose);
    if (written[run] < most || all[run] == most) continue;
    page.paragraph(
        fmt::format("... and {} more of the rule {}.", with_commas(all[run] - most), run.second->name),
        prose_indent);
    if (run.first != Severity::info) page.end_line();
  }
  const bool has_info = count_of(findings, Severity::info) > 0;
  if (!verbose && !paragraphs.empty() && paragraphs.rbegin()->second[0]->severity == Severity::info)
    page.end_line();
  page.paragraph(fmt::format(
      "{}{}. {}", tally_of(findings),
      !verbose && (has_info || findings.size() > most_paragraphs_per_rule) ? " (-v lists all)" : "", scope));
}

}  // namespace rdmakit
