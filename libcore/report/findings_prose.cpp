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

void write_paragraph(Page& page, const Paragraph& paragraph, bool verbose) {
  const Passage passage = passage_of(paragraph, verbose);
  write_passage(page, passage);
  if (passage.lines.back().first == Passage::Part::advice) page.end_line();
}

void write_short_paragraphs(Page& page, const std::vector<Paragraph>& paragraphs) {
  write_some_of(page, paragraphs, [&](const Paragraph& each) { write_paragraph(page, each, false); });
}

}  // namespace

Passage passage_of(const Paragraph& paragraph, bool verbose) {
  using enum Passage::Part;
  const Finding& worst = *paragraph[0]->finding;
  std::vector<std::string> kinds;
  for (const FindingRow* row : paragraph) {
    const std::string kind(to_string(row->finding->rule->kind));
    if (std::count(kinds.begin(), kinds.end(), kind) == 0) kinds.push_back(kind);
  }
  Passage passage{std::string(to_string(worst.severity)), tone_of(worst.severity), join(kinds, ", "),
                  worst.ends.empty() ? "" : paragraph[0]->where};
  for (const FindingRow* row : paragraph) {
    const FaultPart* part = row->finding->part;
    const bool has_own_past = part != nullptr && (worst.part == nullptr || part->since != worst.part->since ||
                                                  part->ended != worst.part->ended);
    passage.add(sentence, row->evidence +
                              (row == paragraph[0] || verbose || has_own_past ? past_of(*row->finding) : ""));
    if (!verbose) continue;
    for (const Places* place : row->finding->all_members()) passage.add(member, heading_of(*place));
  }
  if (const auto share = worst.exposure; share && (verbose || worst.severity > Severity::info)) {
    passage.add(sentence, share > 0.0
                              ? fmt::format("{:.3g}% of the job's static routes cross it.", *share * 100)
                              : "None of the job's static routes crosses it, but adaptive routing may.");
  }
  if (worst.acknowledged) passage.add(sentence, "Acknowledged: " + *worst.acknowledged);
  if (worst.severity == Severity::info && !verbose) return passage;
  for (const FindingRow* row : verbose ? paragraph : with_own_advice(paragraph))
    passage.add(advice, row->advice_text(verbose));
  return passage;
}

Tone tone_of(Severity severity) {
  return severity == Severity::critical  ? Tone::critical
         : severity == Severity::warning ? Tone::warning
                                         : Tone::faint;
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

std::string tally_of(const std::vector<Paragraph>& paragraphs) {
  std::map<Severity, uint64_t, std::greater<>> by_severity;
  for (const Paragraph& paragraph : paragraphs) ++by_severity[paragraph[0]->finding->severity];
  std::vector<std::string> counts;
  counts.reserve(by_severity.size());
  for (const auto& [severity, count] : by_severity) {
    counts.push_back(severity == Severity::warning
                         ? counted(count, "warning")
                         : fmt::format("{} {}", with_commas(count), to_string(severity)));
  }
  return counts.empty() ? "No findings" : join(counts, ", ");
}

std::vector<Paragraph> paragraphs_of(const FindingRows& findings, bool verbose) {
  std::vector<Paragraph> paragraphs;
  std::map<std::string_view, size_t> by_place;
  for (const FindingRow& row : findings) {
    const size_t own = row->ends.empty() ? paragraphs.size()
                                         : by_place.try_emplace(row.where, paragraphs.size()).first->second;
    if (own == paragraphs.size()) {
      paragraphs.push_back({&row});
    } else if (verbose || row->severity != Severity::info ||
               paragraphs[own][0]->finding->severity == Severity::info) {
      paragraphs[own].push_back(&row);
    }
  }
  return paragraphs;
}

void write_some_of(Page& page, const std::vector<Paragraph>& paragraphs,
                   const std::function<void(const Paragraph&)>& write) {
  const auto run_of = [](const Paragraph& paragraph) {
    return std::pair(paragraph[0]->finding->severity, paragraph[0]->finding->rule);
  };
  std::map<std::pair<Severity, const Rule*>, size_t> written;
  std::map<std::pair<Severity, const Rule*>, size_t> all;
  for (const Paragraph& paragraph : paragraphs) ++all[run_of(paragraph)];
  for (const Paragraph& paragraph : paragraphs) {
    const auto run = run_of(paragraph);
    const size_t most = run.first == Severity::info ? most_notes_per_rule : most_paragraphs_per_rule;
    if (++written[run] > most) continue;
    write(paragraph);
    if (written[run] == most && all[run] > most)
      page.paragraph(
          fmt::format("... and {} more of the rule {}.", with_commas(all[run] - most), run.second->name),
          prose_indent);
  }
}

void write_finding_paragraphs(Page& page, const FindingRows& findings) {
  write_short_paragraphs(page, paragraphs_of(findings, false));
}

void write_findings_prose(Page& page, const FindingRows& findings, const std::string& scope, bool verbose) {
  const std::vector<Paragraph> paragraphs = paragraphs_of(findings, verbose);
  if (verbose) {
    for (const Paragraph& paragraph : paragraphs) write_paragraph(page, paragraph, true);
  } else {
    write_short_paragraphs(page, paragraphs);
  }
  const bool has_info = !findings.empty() && findings.back()->severity == Severity::info;
  if (!verbose && !paragraphs.empty() && paragraphs.back()[0]->finding->severity == Severity::info)
    page.end_line();
  page.paragraph(fmt::format(
      "{}{}. {}", tally_of(paragraphs),
      !verbose && (has_info || findings.size() > most_paragraphs_per_rule) ? " (-v lists all)" : "", scope));
}

}  // namespace rdmakit
