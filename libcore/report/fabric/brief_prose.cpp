#include "report/fabric/brief_prose.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "model/fabric/port_names.hpp"
#include "report/findings_prose.hpp"

namespace rdmakit {
namespace {

/// How many of the last digits of their GUIDs tell the switches apart.
size_t digits_that_differ(const Topology& topology) {
  constexpr size_t fewest = 6;
  constexpr size_t all = 16;
  for (size_t digits = fewest; digits < all; digits += 2) {
    std::set<Guid> endings;
    const auto is_twice = [&](NodeRef node) {
      return node->is_switch() &&
             !endings.insert(node->guid & all_ones(static_cast<unsigned>(4 * digits))).second;
    };
    if (std::ranges::none_of(topology.nodes(), is_twice)) return digits;
  }
  return all;
}

bool is_background(const Paragraph& paragraph) {
  return std::ranges::all_of(paragraph, [](const FindingRow* row) {
    return row->finding->is_harmless() && !row->finding->rule->background.empty() &&
           row->finding->fault == nullptr;
  });
}

std::vector<std::string> brief_of(const Finding& finding) {
  return finding.rule->brief != nullptr && !finding.is_group ? finding.rule->brief(finding)
                                                             : std::vector<std::string>();
}

/// What must be said however long it gets.
std::vector<std::string> standing_of(const Finding& finding) {
  std::vector<std::string> words;
  const FaultPart* part = finding.part;
  if (part != nullptr && part->status == FaultStatus::waiting) {
    words.push_back(fmt::format("a fault if it lasts for {:.0f} minutes",
                                finding.fault->patience / std::chrono::minutes(1)));
  } else if (part != nullptr && part->status == FaultStatus::proving) {
    words.emplace_back(part->ended ? "seems repaired" : "perhaps old");
  } else if (finding.since) {
    words.push_back("since " + to_local_text(*finding.since));
  }
  if (part != nullptr && part->status == FaultStatus::closed && part->ended)
    words.push_back("until " + to_local_text(*part->ended));
  // The rules of planes have said it themselves.
  for (const Measurement& remark : finding.remarks.measurements) {
    if (remark.name == "bad_planes" && finding.rule->brief != nullptr)
      words.push_back("plane " + replaced(remark.value.text(), " ", " and "));
  }
  if (finding.exposure && finding.severity > Severity::info)
    words.push_back(fmt::format("on {:.3g}% of the job's static routes", *finding.exposure * 100));
  if (finding.acknowledged) words.push_back("acknowledged: " + *finding.acknowledged);
  return words;
}

class BriefWriter {
 public:
  BriefWriter(Page& page, const Topology& topology) : page_(page), digits_(digits_that_differ(topology)) {}

  /// Returns those that count as one entry each.
  std::vector<Paragraph> write(const std::vector<Paragraph>& paragraphs);

 private:
  size_t room() const { return page_.width() - prose_indent; }
  std::string title_of(const Place& place) const;
  std::string heading(Places ends) const;
  std::string evidence(const Paragraph& paragraph, size_t room) const;
  std::string marks_of_advice(const Paragraph& paragraph);
  void write_entry(const Paragraph& paragraph, const std::string& marks);
  void write_serious(const std::vector<Paragraph>& paragraphs);
  void write_background(const std::vector<Paragraph>& paragraphs);

  Page& page_;
  size_t digits_;
  std::vector<std::string_view> advice_;
};

std::string BriefWriter::title_of(const Place& place) const {
  std::string title = replaced(short_title_of(place), " Mellanox Technologies (", " (");
  const std::string guid = guid_text(place.guid().value_or(0));
  if (const size_t at = title.rfind(guid); at != std::string::npos && place.is_switch())
    title.replace(at, guid.size() - digits_, "..");
  return title;
}

std::string BriefWriter::heading(Places ends) const {
  const bool is_cable = ends.size() == 2 && ends[0].port();
  if (is_cable && ends[0].is_switch() && !ends[1].is_switch()) std::swap(ends[0], ends[1]);
  const std::string subnet = subnet_suffix(ends);
  for (Place& end : ends) {
    Place::Names names = end.names();
    names.title = title_of(end);
    // The host at the other end says where the switch is, and most adapters have only one port.
    if (is_cable) names.landmark.clear();
    const bool needs_port = end.is_switch() || end.port() != 1U;
    end = Place(std::move(names), needs_port ? end.port() : std::nullopt, end.label());
  }
  return (is_cable ? ends[0].heading() + " <-> " + ends[1].heading() : heading_of(ends)) + subnet;
}

/// The first words of each finding come before the further ones of any. What does not fit is left out.
std::string BriefWriter::evidence(const Paragraph& paragraph, size_t room) const {
  std::vector<std::string> firsts;
  std::vector<std::string> further;
  for (const FindingRow* row : paragraph) {
    std::vector<std::string> words = brief_of(*row->finding);
    if (words.empty() && row == paragraph[0]) {
      words.push_back(row->evidence);
      for (const Place& end : row->finding->ends) {
        if (end.is_switch() && !end.whole().text().empty())
          words[0] = replaced(words[0], end.whole().text(), title_of(end));
      }
    }
    if (words.empty()) words.push_back(replaced(std::string(row->finding->rule->name), "_", " "));
    firsts.push_back(words[0]);
    further.insert(further.end(), words.begin() + 1, words.end());
  }
  firsts.insert(firsts.end(), further.begin(), further.end());
  std::string standing;
  for (const std::string& words : standing_of(*paragraph[0]->finding)) standing += "; " + words;
  if (firsts.size() == 1 && standing.empty()) return firsts[0];
  std::string text = firsts[0];
  if (text.ends_with('.')) text.pop_back();
  // Where it takes several lines anyway, a few more words do no harm.
  if (display_width(text + standing) > room) room = display_width(text + standing) + room / 2;
  for (const std::string& words : std::span(firsts).subspan(1)) {
    // Kept short, a second finding is still named.
    const std::string shorter = words.substr(0, std::min(words.find(" ("), words.find(", ")));
    for (const std::string& form : {words, shorter}) {
      if (display_width(fmt::format("{}; {}{}", text, form, standing)) > room) continue;
      text += "; " + form;
      break;
    }
  }
  return text + standing;
}

std::string BriefWriter::marks_of_advice(const Paragraph& paragraph) {
  std::string marks;
  for (const FindingRow* row : with_own_advice(paragraph)) {
    auto known = std::ranges::find(advice_, row->advice);
    if (known == advice_.end()) known = advice_.insert(known, row->advice);
    marks += fmt::format(" [{}]", known - advice_.begin() + 1);
  }
  return marks;
}

void BriefWriter::write_entry(const Paragraph& paragraph, const std::string& marks) {
  const Finding& first = *paragraph[0]->finding;
  page_.write(to_upper(to_string(first.severity)), tone_of(first.severity)).pad_to(prose_indent);
  const std::string place = heading(first.ends);
  const std::string text = evidence(paragraph, room() - marks.size()) + marks;
  if (place.empty()) return page_.paragraph(text, prose_indent);
  if (display_width(place + ": " + text) <= room()) {
    page_.write(place, Tone::strong).write(": " + text).end_line();
  } else if (display_width(place) <= room()) {
    page_.write(place, Tone::strong).end_line();
    page_.paragraph(text, prose_indent);
  } else {
    page_.paragraph(place + ": " + text, prose_indent);
  }
}

void BriefWriter::write_serious(const std::vector<Paragraph>& paragraphs) {
  std::set<std::string_view> distinct;
  for (const Paragraph& paragraph : paragraphs) {
    for (const FindingRow* row : with_own_advice(paragraph)) distinct.insert(row->advice);
  }
  const bool needs_marks = distinct.size() > 1;
  write_some_of(page_, paragraphs, [&](const Paragraph& paragraph) {
    const std::string marks = marks_of_advice(paragraph);
    write_entry(paragraph, needs_marks ? marks : "");
  });
  if (needs_marks) page_.end_line();
  for (size_t index = 0; index < advice_.size(); ++index) {
    page_.pad_to(needs_marks ? 0 : prose_indent)
        .write(needs_marks ? fmt::format("[{}] ", index + 1) : "-> ", Tone::good);
    page_.paragraph(advice_[index], page_.column());
  }
}

void BriefWriter::write_background(const std::vector<Paragraph>& paragraphs) {
  std::vector<std::string> kinds;
  for (const Paragraph& paragraph : paragraphs) {
    for (const FindingRow* row : paragraph) {
      const std::string_view kind = row->finding->rule->background;
      if (std::ranges::find(kinds, kind) == kinds.end()) kinds.emplace_back(kind);
    }
  }
  std::string line;
  for (size_t most = kinds.size(); most > 0 && (line.empty() || line.size() > room()); --most)
    line = "Background: " + some_of(kinds, most);
  page_.write("INFO", tone_of(Severity::info)).paragraph(line, prose_indent);
}

std::vector<Paragraph> BriefWriter::write(const std::vector<Paragraph>& paragraphs) {
  std::vector<Paragraph> serious;
  std::vector<Paragraph> notes;
  std::vector<Paragraph> background;
  for (const Paragraph& each : paragraphs)
    (each[0]->finding->severity > Severity::info ? serious
     : is_background(each)                       ? background
                                                 : notes)
        .push_back(each);
  write_serious(serious);
  if (!serious.empty()) page_.end_line();
  write_some_of(page_, notes, [&](const Paragraph& paragraph) { write_entry(paragraph, ""); });
  if (!background.empty()) write_background(background);
  if (!background.empty()) notes.push_back(background[0]);
  if (!notes.empty()) page_.end_line();
  serious.insert(serious.end(), notes.begin(), notes.end());
  return serious;
}

}  // namespace

std::string write_brief_prose(Page& page, const FindingRows& findings, const Topology& topology) {
  if (findings.empty()) return tally_of({});
  return tally_of(BriefWriter(page, topology).write(paragraphs_of(findings, false))) + " (-v has the rest)";
}

}  // namespace rdmakit
