#include "report/faults_report.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.hpp"
#include "check/fault_limits.hpp"
#include "format/list_fields.hpp"
#include "report/findings_prose.hpp"

namespace rdmakit {
namespace {

using FaultList = std::vector<const Fault*>;

std::vector<std::string> hosts_of(const Fault& fault) {
  const Places places = fault.places();
  return hosts_among({&places});
}

std::vector<std::string> rules_in(const Fault& fault) {
  std::vector<std::string> rules;
  rules.reserve(fault.parts.size());
  for (const FaultPart& part : fault.parts) rules.push_back(part.rule);
  return rules;
}

std::optional<std::string> acknowledgement_of(const Fault& fault) {
  const auto part =
      std::ranges::find_if(fault.parts, [](const FaultPart& each) { return each.acknowledged.has_value(); });
  return part != fault.parts.end() && !fault.needs_attention() ? part->acknowledged : std::nullopt;
}

/// The rule that it is named after may have ended.
const std::string& advice_for(const Fault& fault) {
  const auto open = std::ranges::find(fault.parts, FaultStatus::open, &FaultPart::status);
  return (open != fault.parts.end() ? *open : fault.lead()).advice;
}

FieldTable<const Fault*> fault_fields() {
  using Row = const Fault*;
  constexpr In everywhere = In::columns | In::json;
  constexpr In for_programs = In::csv | In::json;
  return {
      {{"id", Cell::number, everywhere, "Its number in this history or state"}, [](Row f) { return f->id; }},
      {{"status", Cell::text, everywhere, "open, proving or closed"},
       [](Row f) { return to_string(f->status); }},
      {{"severity", Cell::text, everywhere, "The worst that it has been"},
       [](Row f) { return to_string(f->lead().severity); },
       [](Row f) { return tone_of(f->lead().severity); }},
      {{"kind", Cell::text, for_programs, "What sort of fault it is"}, [](Row f) { return f->lead().kind; }},
      {{"rule", Cell::text, everywhere, "Its worst rule; explain describes it"},
       [](Row f) { return f->lead().rule; }},
      words_field<Row>({"rules", Cell::text, for_programs, "All rules that it has broken"},
                       [](Row f) { return rules_in(*f); }),
      {{"where", Cell::address, In::columns, "The cable, node or port"},
       [](Row f) { return heading_of(f->lead().ends); }},
      {.spec = {.name = "ends", .uses = In::json},
       .json = [](JsonWriter& json, Row f) { write_ends(json, f->lead().ends); }},
      hostlist_field<Row>({"hosts", Cell::elastic, for_programs, "The hosts that it touches"},
                          [](Row f) { return hosts_of(*f); }),
      {{"opened", Cell::text, everywhere, "When it began, in UTC"},
       [](Row f) { return time_value(f->opened); }},
      {{"last_seen", Cell::text, for_programs, "When a reading last showed it"},
       [](Row f) { return time_value(f->last_seen()); }},
      {{"closed", Cell::text, for_programs, "When it was closed"},
       [](Row f) { return time_value(f->closed); }},
      {{"closed_by", Cell::text, for_programs, "recovered, repaired, quiet or hand"},
       [](Row f) { return f->closed_by ? Value(to_string(*f->closed_by)) : Value(); }},
      {{"times_opened", Cell::number, for_programs,
        "With those at its place that closed less than a day before"},
       [](Row f) { return f->times_opened; }},
      {{"reason", Cell::elastic, for_programs, "The reason from --close"},
       [](Row f) { return text_or_absent(f->reason); }},
      {{"acknowledged", Cell::elastic, for_programs, "The reason from --acknowledged at the last run"},
       [](Row f) { return acknowledgement_of(*f); }},
      {{"evidence", Cell::elastic, for_programs, "What its worst rule saw"},
       [](Row f) { return f->lead().evidence; }},
      {{"advice", Cell::elastic, for_programs, "What to do"}, [](Row f) { return advice_for(*f); }},
  };
}

std::string sums_sentence(const FaultPart& part) {
  std::vector<std::string> sums;
  for (const KeptMeasurement& each : part.measurements) {
    if (!each.is_rise) continue;
    const std::string where = part.ends.size() == 2 ? " at " + each.at.whole().text() : "";
    sums.push_back(fmt::format("{} +{}{}", each.name,
                               with_commas(static_cast<uint64_t>(each.value.number().value_or(0))), where));
  }
  return part.sightings < 2 || sums.empty() || part.ends.empty() || !part.members.empty()
             ? ""
             : fmt::format(" In all: {}.", join(sums, ", "));
}

std::string life_sentence(const Fault& fault) {
  std::string text = fmt::format("Fault {}, since {}", fault.id, to_local_text(fault.opened));
  if (fault.times_opened > 1) text += fmt::format(", opened {} times", fault.times_opened);
  if (fault.closed && fault.closed_by) {
    text += fmt::format(", closed at {} ({})", to_local_text(*fault.closed),
                        fault.closed_by == ClosedBy::hand ? "by hand: " + fault.reason
                                                          : std::string(to_string(*fault.closed_by)));
  }
  return text + ".";
}

void write_fault_paragraph(Page& page, const FaultList& links, bool verbose) {
  const Fault& fault = *links[0];
  const FaultPart& lead = fault.lead();
  page.write(to_upper(to_string(fault.status)),
             fault.needs_attention() ? tone_of(lead.severity) : Tone::faint)
      .pad_to(prose_indent);
  const std::string where = links.size() > 1
                                ? fmt::format("{} of {}", counted(links.size(), "link"), lead.ends[1].host())
                                : heading_of(lead.ends);
  page.paragraph(
      fmt::format("{} {}{}{}", to_string(lead.severity), lead.rule, where.empty() ? "" : ": ", where),
      prose_indent, Tone::strong);
  page.paragraph(life_sentence(fault), prose_indent);
  if (fault.closed && !verbose) return;
  for (const FaultPart& part : fault.parts) {
    // One rule may have taken over from another that said the same.
    const auto goes_on = [&](const FaultPart& other) {
      return other.is_present && other.evidence == part.evidence;
    };
    if (links.size() == 1 && (part.is_present || std::ranges::none_of(fault.parts, goes_on)))
      page.paragraph(
          part.evidence +
              (&part == &lead || part.status != lead.status || verbose ? progress_sentences(part) : ""),
          prose_indent);
  }
  if (const auto reason = acknowledgement_of(fault)) page.paragraph("Acknowledged: " + *reason, prose_indent);
  if (fault.needs_attention()) write_advice(page, advice_for(fault));
  page.end_line();
}

std::string tally_of_faults(const FaultList& faults, size_t waiting) {
  std::vector<std::string> counts;
  for (const FaultStatus status : {FaultStatus::open, FaultStatus::proving, FaultStatus::closed}) {
    const auto count = static_cast<uint64_t>(std::ranges::count(faults, status, &Fault::status));
    if (status == FaultStatus::open)
      counts.push_back(count == 0 ? "No open fault" : counted(count, "open fault"));
    if (status != FaultStatus::open && count > 0)
      counts.push_back(fmt::format("{} {}", with_commas(count), to_string(status)));
  }
  return join(counts, ", ") + "." +
         (waiting == 0 ? ""
                       : fmt::format(" Down or silent, but not for long enough to be a fault: {}.",
                                     counted(waiting, "place")));
}

}  // namespace

std::string progress_sentences(const FaultPart& part) {
  std::string text = sums_sentence(part);
  const std::string ended = part.ended ? to_local_text(*part.ended) : "";
  if (part.status == FaultStatus::open && !part.is_present)
    return text + (part.last_seen == part.since
                       ? " Nothing shows that it was put right."
                       : fmt::format(" Last seen {}, and nothing shows that it was put right.",
                                     to_local_text(part.last_seen)));
  if (part.status == FaultStatus::proving && !part.ended)
    return text + " These errors may be old, so only new ones will open a fault.";
  if (part.status == FaultStatus::proving)
    return text + fmt::format(" It seems repaired since {}, and needs traffic to show it.", ended);
  if (part.status != FaultStatus::closed || !part.ended) return text;
  return text + fmt::format(" It ended at {}.", ended);
}

void write_fault_paragraphs(Page& page, const FaultList& faults, bool verbose) {
  std::vector<FaultList> paragraphs;
  std::map<std::tuple<std::string, std::string, FaultStatus, bool>, size_t> latest_of_host;
  for (const Fault* fault : faults) {
    const FaultPart& lead = fault->lead();
    const bool may_join = !verbose && lead.kind == to_string(FindingKind::missing) && lead.ends.size() == 2 &&
                          !lead.ends[1].host().empty() && !lead.ends[1].names().name_is_shared;
    if (may_join) {
      const auto [entry, is_new] = latest_of_host.try_emplace(
          {lead.ends[1].host(), lead.rule, fault->status, fault->needs_attention()}, paragraphs.size());
      const auto is_same_cable = [&](const Fault* other) {
        return other->lead().ends[0].key() == lead.ends[0].key();
      };
      if (!is_new && std::ranges::none_of(paragraphs[entry->second], is_same_cable) &&
          std::chrono::abs(fault->opened - paragraphs[entry->second][0]->opened) <=
              FaultLimits::time_to_boot) {
        paragraphs[entry->second].push_back(fault);
        continue;
      }
      entry->second = paragraphs.size();
    }
    paragraphs.push_back({fault});
  }
  for (const FaultList& links : paragraphs) write_fault_paragraph(page, links, verbose);
}

std::vector<ColumnSpec> fault_columns() {
  return column_specs(fault_fields());
}

Report faults_report(const Faults& faults, const FaultsContext& context) {
  FaultList listed;
  for (const Fault& fault : faults) {
    if (fault.is_real() && (context.with_closed || !fault.closed)) listed.push_back(&fault);
  }
  // Open ones come worst first, and closed ones as they happened.
  std::ranges::stable_sort(listed, {}, [](const Fault* fault) {
    return std::pair(fault->status, fault->closed ? 0 : -static_cast<int>(fault->lead().severity));
  });
  const auto waiting = static_cast<size_t>(std::ranges::count(faults, FaultStatus::waiting, &Fault::status));
  Report report;
  report.is_verdict = true;
  report.failed_check = std::ranges::any_of(listed, &Fault::needs_attention);
  report.table = [listed] { return make_table(fault_fields(), listed); };
  report.prose = [listed, waiting, context](Page& page) {
    write_fault_paragraphs(page, listed, context.verbose);
    if (!listed.empty() && listed.back()->closed && !context.verbose) page.end_line();
    page.paragraph(fmt::format("{} {}", tally_of_faults(listed, waiting), context.scope));
  };
  report.json = [listed, waiting](JsonWriter& json) {
    json.member("waiting", waiting);
    write_objects(json.key("faults"), fault_fields(), listed);
  };
  report.metrics = [listed, name = context.metric_prefix + "_listed"](MetricWriter& metrics) {
    metrics.family(name, MetricType::gauge, "Faults of each status.");
    for (const FaultStatus status : {FaultStatus::open, FaultStatus::proving, FaultStatus::closed})
      metrics.sample({{"status", to_string(status)}},
                     static_cast<uint64_t>(std::ranges::count(listed, status, &Fault::status)));
  };
  return report;
}

Report closing_report(const Faults& closed, std::string metric_prefix) {
  Report report = faults_report(closed, {.metric_prefix = std::move(metric_prefix), .with_closed = true});
  report.prose = [&closed](Page& page) {
    write_fault_paragraphs(page, pointers_to(closed), false);
    page.end_line();
    const bool retires = std::ranges::any_of(closed, [](const Fault& fault) {
      return std::ranges::any_of(fault.parts, [&](const FaultPart& part) {
        return part.kind == to_string(FindingKind::missing) && part.ended == fault.closed;
      });
    });
    page.paragraph(fmt::format(
        "Closed {}. {}", counted(closed.size(), "fault"),
        retires ? "What was missing is no longer expected." : "What is still wrong will open a new one."));
  };
  return report;
}

Problem no_faults_kept(const std::string& path) {
  return {fmt::format("{} says nothing of faults yet; the next 'check --state' keeps them there", path)};
}

}  // namespace rdmakit
