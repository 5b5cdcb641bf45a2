#include "report/findings_prose.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "report/faults_report.hpp"

namespace rdmakit {
namespace {

constexpr size_t most_paragraphs_per_rule = 20;
constexpr size_t most_notes_per_rule = 8;

/// The findings about one place. The first is the worst.
using Paragraph = std::vector<const FindingRow*>;

void write_heading(Page& page, const Paragraph& paragraph) {
  const FindingRow& first = *paragraph[0];
  std::vector<std::string> kinds;
  for (const FindingRow* row : paragraph) {
    const std::string kind(to_string(row->finding->rule->kind));
    if (std::count(kinds.begin(), kinds.end(), kind) == 0) kinds.push_back(kind);
  }
  page.write(to_upper(to_string(first->severity)), tone_of(first->severity)).pad_to(prose_indent);
  if (first->ends.empty()) {
    page.write(kinds[0] + ": ", Tone::strong);
  } else {
    page.paragraph(fmt::format("{}: {}", join(kinds, ", "), first.where), prose_indent, Tone::strong);
  }
}

std::string past_of(const Finding& finding) {
  const FaultPart* part = finding.part;
  if (part != nullptr && part->status == FaultStatus::waiting)
    return fmt::format(" It becomes a fault if it lasts for {:.0f} minutes.",
                       finding.fault->patience / std::chrono::minutes(1));
  if (!finding.since) return "";
  constexpr std::array<std::string_view, 3> trends{", and getting better", ", at a steady pace",
                                                   ", and getting worse"};
  return fmt::format(" Seen since {}{}.{}", to_local_text(*finding.since),
                     finding.trend ? trends[static_cast<size_t>(*finding.trend)] : "",
                     part != nullptr ? progress_sentences(*part) : "");
}

/// A lesser finding at the same place is usually a symptom of the first. A wrong setting is none, and neither
/// is anything beside congestion.
Paragraph with_own_advice(const Paragraph& paragraph) {
  Paragraph advised{paragraph[0]};
  for (const FindingRow* row : paragraph) {
    const bool stands_alone = row->finding->rule->kind == FindingKind::config ||
                              paragraph[0]->finding->rule->kind == FindingKind::congestion;
    if (stands_alone && row->finding->severity > Severity::info &&
        std::ranges::count(advised, row->advice, &FindingRow::advice) == 0)
      advised.push_back(row);
  }
  return advised;
}

void write_paragraph(Page& page, const Paragraph& paragraph, bool verbose) {
  write_heading(page, paragraph);
  for (const FindingRow* row : paragraph) {
    const FaultPart* part = row->finding->part;
    const FaultPart* first = paragraph[0]->finding->part;
    const bool has_own_past =
        part != nullptr && (first == nullptr || part->since != first->since || part->ended != first->ended);
    page.paragraph(
        row->evidence + (row == paragraph[0] || verbose || has_own_past ? past_of(*row->finding) : ""),
        prose_indent);
    if (!verbose) continue;
    for (const Places* member : row->finding->all_members())
      page.pad_to(prose_indent).write("- ").paragraph(heading_of(*member), prose_indent + 2);
  }
  if (const auto share = paragraph[0]->finding->exposure;
      share && (verbose || paragraph[0]->finding->severity > Severity::info)) {
    page.paragraph(share > 0.0 ? fmt::format("{:.3g}% of the job's static routes cross it.", *share * 100)
                               : "None of the job's static routes crosses it, but adaptive routing may.",
                   prose_indent);
  }
  if (const auto& reason = paragraph[0]->finding->acknowledged)
    page.paragraph("Acknowledged: " + *reason, prose_indent);
  if (paragraph[0]->finding->severity == Severity::info && !verbose) return;
  for (const FindingRow* row : verbose ? paragraph : with_own_advice(paragraph)) {
    page.pad_to(prose_indent).write("-> ", Tone::good);
    page.paragraph(
        verbose ? fmt::format("{} (Rule {}.)", row->advice, row->finding->rule->name) : row->advice,
        prose_indent + 3);
  }
  page.end_line();
}

/// It counts paragraphs, as a reader would.
std::string tally_of(const std::map<size_t, Paragraph>& paragraphs) {
  std::map<Severity, uint64_t, std::greater<>> by_severity;
  for (const auto& [leader, paragraph] : paragraphs) ++by_severity[paragraph[0]->finding->severity];
  std::vector<std::string> counts;
  counts.reserve(by_severity.size());
  for (const auto& [severity, count] : by_severity) {
    counts.push_back(severity == Severity::warning
                         ? counted(count, "warning")
                         : fmt::format("{} {}", with_commas(count), to_string(severity)));
  }
  return counts.empty() ? "No findings" : join(counts, ", ");
}

}  // namespace

Tone tone_of(Severity severity) {
  return severity == Severity::critical  ? Tone::critical
         : severity == Severity::warning ? Tone::warning
                                         : Tone::faint;
}

namespace {

/// For each finding, the index of the worst one about the same place: its own, if it leads.
std::vector<size_t> leaders_of(const FindingRows& findings) {
  std::map<std::string, size_t> first_at;
  std::vector<size_t> leaders;
  for (const FindingRow& finding : findings) {
    const size_t own = leaders.size();
    leaders.push_back(finding->ends.empty() ? own : first_at.try_emplace(finding.where, own).first->second);
  }
  return leaders;
}

/// Returns them all, by their first finding, though it may not write them all.
std::map<size_t, Paragraph> write_paragraphs(Page& page, const FindingRows& findings, bool verbose) {
  std::map<size_t, Paragraph> paragraphs;
  const std::vector<size_t> leaders = leaders_of(findings);
  for (size_t i = 0; i < findings.size(); ++i) {
    const bool is_aside =
        findings[i]->severity == Severity::info && findings[leaders[i]]->severity != Severity::info;
    if (verbose || !is_aside) paragraphs[leaders[i]].push_back(&findings[i]);
  }
  const auto run_of = [](const Paragraph& paragraph) {
    return std::pair(paragraph[0]->finding->severity, paragraph[0]->finding->rule);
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
  return paragraphs;
}

}  // namespace

void write_finding_paragraphs(Page& page, const FindingRows& findings) {
  write_paragraphs(page, findings, false);
}

void write_findings_prose(Page& page, const FindingRows& findings, const std::string& scope, bool verbose) {
  const auto paragraphs = write_paragraphs(page, findings, verbose);
  const bool has_info = !findings.empty() && findings.back()->severity == Severity::info;
  if (!verbose && !paragraphs.empty() && paragraphs.rbegin()->second[0]->finding->severity == Severity::info)
    page.end_line();
  page.paragraph(fmt::format(
      "{}{}. {}", tally_of(paragraphs),
      !verbose && (has_info || findings.size() > most_paragraphs_per_rule) ? " (-v lists all)" : "", scope));
}

}  // namespace rdmakit
