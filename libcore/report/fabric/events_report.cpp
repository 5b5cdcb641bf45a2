#include "report/fabric/events_report.hpp"

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "model/fabric/hosts.hpp"

namespace rdmakit {
namespace {

std::string event_place(const Event& event) {
  std::vector<std::string> texts;
  for (const Place& end : event.ends) {
    const std::string name = end.name().empty() ? guid_text(end.guid().value_or(0)) : end.name();
    texts.push_back(end.port() > 0U ? port_address(name, port_number_of(end), end.label()) : name);
  }
  return join(texts, event.kind == EventKind::sm_change ? ", " : " <-> ");
}

uint64_t whole_value(const Value& value) {
  return static_cast<uint64_t>(std::clamp<long double>(value.number().value_or(0), 0, UINT64_MAX));
}

std::string rises_text(const Event& event) {
  std::vector<std::string> texts;
  for (size_t index = 0; index < event.measurements.size(); ++index) {
    const EventMeasurement& each = event.measurements[index];
    const bool starts_end = each.end && (index == 0 || event.measurements[index - 1].end != each.end);
    texts.push_back(fmt::format("{}{} +{}", starts_end ? "at " + event.ends[*each.end].name() + " " : "",
                                each.name, with_commas(whole_value(each.value))));
  }
  return join(texts, ", ");
}

std::string replacement_text(const Event& event) {
  std::vector<std::string> texts;
  for (const EventMeasurement& each : event.measurements) {
    const std::string text = fmt::format("{}{} in the place of {}", each.name == "serial" ? "serial " : "",
                                         each.value.text(), each.before.text());
    // Both ends of a cable have its serial number.
    if (std::ranges::count(texts, text) == 0) texts.push_back(text);
  }
  return join(texts, ", ");
}

std::string event_details(const Event& event) {
  if (event.kind == EventKind::restart)
    return event.ends.size() == 2 ? "the adapter restarted, as at a reboot" : "";
  if (event.measurements.empty()) return "";
  const EventMeasurement& first = event.measurements[0];
  switch (event.kind) {
    case EventKind::rate_change:
      return fmt::format("from {} to {} Gb/s", first.before.text(), first.value.text());
    case EventKind::replaced:
      return replacement_text(event);
    case EventKind::cleared:
      return counted(whole_value(first.value), "node");
    case EventKind::sm_change:
      return whole_value(first.value) == 0   ? "was master, and now none is"
             : whole_value(first.value) == 1 ? "is now the master"
                                             : fmt::format("{} are master", first.value.text());
    default:
      return rises_text(event);
  }
}

Tone event_tone(EventKind kind) {
  const bool is_harmless =
      kind == EventKind::link_up || kind == EventKind::restart || kind == EventKind::cleared;
  return is_harmless ? Tone::faint : kind == EventKind::errors ? Tone::critical : Tone::warning;
}

void write_event_measurement(JsonWriter& json, const Event& event, const EventMeasurement& each) {
  json.member("guid", each.end ? Value(guid_text(event.ends[*each.end].guid())) : Value());
  json.member("port", each.end ? Value(event.ends[*each.end].port()) : Value());
  json.member("name", each.name);
  json.member("value", each.value);
  json.member("limit", Value());
  if (!each.before.absent()) json.member("before", each.before);
}

FieldTable<Place> event_end_fields() {
  using End = const Place&;
  constexpr In uses = In::csv | In::json;
  return {
      {{"guid", Cell::text, uses, "The node's GUID"}, [](End end) { return guid_text(end.guid()); }},
      {{"name", Cell::elastic, uses, "Its name at the time"}, [](End end) { return end.name(); }},
      {{"port", Cell::number, uses, "The port's number"}, [](End end) { return end.port(); }},
      {{"label", Cell::text, uses, "The port's name on the front panel"},
       [](End end) { return end.label().empty() ? Value() : Value(end.label()); }},
  };
}

FieldTable<const Event*> event_fields() {
  using Row = const Event*;
  FieldTable<Row> fields{
      {{"time", Cell::text, In::csv | In::json, "The time of the sweep that saw it, in UTC"},
       [](Row row) { return to_rfc3339(row->time); }},
      {{"clock", Cell::text, In::table, "The same, as local time", "TIME"},
       [](Row row) { return to_local_text(row->time); }},
      {{"event", Cell::text, In::columns | In::json, "What happened"},
       [](Row row) { return to_string(row->kind); },
       [](Row row) { return event_tone(row->kind); }},
      {{"where", Cell::address, In::table, "The cable or node"}, [](Row row) { return event_place(*row); }},
      {.spec = {.name = "ends", .uses = In::json},
       .json = [members = event_end_fields()](JsonWriter& json,
                                              Row row) { write_objects(json, members, row->ends); }},
      {.spec = {.name = "measurements", .uses = In::json},
       .json =
           [](JsonWriter& json, Row row) {
             json.objects(row->measurements,
                          [&](const auto& each) { write_event_measurement(json, *row, each); });
           }},
  };
  for (const size_t index : {0U, 1U}) {
    const auto end_of = [index](Row row) { return index < row->ends.size() ? &row->ends[index] : nullptr; };
    for (Field<Row>& field : fields_of_optional_part<Row>(event_end_fields(), end_of)) {
      if (index == 1)
        field.spec = {"peer_" + field.spec.name, field.spec.cell, {}, field.spec.help + ", at the far end"};
      field.spec.uses = In::csv;
      fields.push_back(std::move(field));
    }
  }
  fields.push_back({{"details", Cell::trailing, In::columns, "What was counted, or what changed"},
                    [](Row row) { return event_details(*row); }});
  return fields;
}

/// A cable's errors in successive sweeps, or the adapters that restarted in one sweep, as one.
struct EventRun {
  Event sum;
  WallTime last;
  uint64_t sweeps = 1;
  std::vector<std::string> hosts;  ///< One for each adapter.
};

void add_to_run(EventRun& run, const Event& event) {
  for (const EventMeasurement& each : event.measurements) {
    const auto same = std::ranges::find_if(run.sum.measurements, [&](const EventMeasurement& known) {
      return known.end == each.end && known.name == each.name;
    });
    if (same == run.sum.measurements.end()) {
      run.sum.measurements.push_back(each);
    } else {
      same->value = whole_value(same->value) + std::min(whole_value(each.value), ~whole_value(same->value));
    }
  }
  run.sum.sweep = event.sweep;
  run.last = event.time;
  ++run.sweeps;
}

std::optional<std::string> rebooted_host(const Event& event) {
  if (event.kind != EventKind::restart || event.ends.size() != 2) return std::nullopt;
  return host_of({.type = NodeType::ca, .name = event.ends[1].name()});
}

std::vector<EventRun> runs_of(const std::vector<Event>& events, bool joins) {
  constexpr int64_t longest_pause = 10;
  std::vector<EventRun> runs;
  std::map<Place::Key, size_t> open;
  std::map<int64_t, size_t> reboots;
  for (const Event& event : events) {
    if (const auto host = joins ? rebooted_host(event) : std::nullopt) {
      const auto [entry, is_new] = reboots.try_emplace(event.sweep, runs.size());
      if (is_new) runs.push_back({event, event.time});
      runs[entry->second].hosts.push_back(*host);
      continue;
    }
    if (joins && event.kind == EventKind::errors && !event.ends.empty()) {
      const auto [entry, is_new] = open.try_emplace(event.ends[0].key(), runs.size());
      if (!is_new && event.sweep - runs[entry->second].sum.sweep <= longest_pause &&
          event.ends.size() == runs[entry->second].sum.ends.size()) {
        add_to_run(runs[entry->second], event);
        continue;
      }
      entry->second = runs.size();
    }
    runs.push_back({event, event.time});
  }
  return runs;
}

void write_timeline(Page& page, const std::vector<Event>& events, const std::string& scope, bool verbose) {
  constexpr size_t kind_column = 21;
  constexpr size_t place_column = 34;
  const std::vector<EventRun> runs = runs_of(events, !verbose);
  for (const EventRun& run : runs) {
    page.write(to_local_text(run.sum.time)).pad_to(kind_column);
    page.write(to_string(run.sum.kind), event_tone(run.sum.kind)).pad_to(place_column);
    if (run.hosts.size() > 1) {
      page.paragraph(fold_hostlist(run.hosts), place_column);
      page.paragraph(fmt::format("{} adapters restarted, as at a reboot", with_commas(run.hosts.size())),
                     place_column, Tone::faint);
      continue;
    }
    std::string details = event_details(run.sum);
    if (run.sweeps > 1)
      details += fmt::format(", in {} sweeps until {}", with_commas(run.sweeps), to_local_text(run.last));
    if (!run.sum.ends.empty()) page.paragraph(event_place(run.sum), place_column);
    if (!details.empty()) page.paragraph(details, place_column, Tone::faint);
  }
  if (!runs.empty()) page.end_line();
  page.paragraph(fmt::format("{}{}. {}", events.empty() ? "No events" : counted(events.size(), "event"),
                             runs.size() < events.size() ? " (-v lists all)" : "", scope));
}

}  // namespace

std::vector<ColumnSpec> event_columns() {
  return column_specs(event_fields());
}

Report events_report(const std::vector<Event>& events, std::string scope, bool verbose) {
  Report report;
  report.table = [&events] { return make_table(event_fields(), pointers_to(events)); };
  report.prose = [&events, scope = std::move(scope), verbose](Page& page) {
    write_timeline(page, events, scope, verbose);
  };
  report.json = [&events](JsonWriter& json) {
    write_objects(json.key("events"), event_fields(), pointers_to(events));
  };
  report.metrics = [&events](MetricWriter& metrics) {
    std::map<EventKind, uint64_t> counts;
    for (const Event& event : events) ++counts[event.kind];
    metrics.family(fmt::format("{}_seen", events_metric_prefix), MetricType::gauge,
                   "Events of each kind in the chosen time.");
    for (const auto& [kind, count] : counts) metrics.sample({{"event", to_string(kind)}}, count);
  };
  return report;
}

}  // namespace rdmakit
