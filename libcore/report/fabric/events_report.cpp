#include "report/fabric/events_report.hpp"

#include <set>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "report/fabric/event_runs.hpp"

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
       [](End end) { return text_or_absent(end.label()); }},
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

std::string hosts_details(const EventRun& run) {
  const std::string until = run.last > run.sum.time ? ", until " + to_local_text(run.last) : "";
  if (run.sum.kind == EventKind::restart)
    return fmt::format("{} adapters restarted, as at a reboot{}", with_commas(run.hosts.size()), until);
  return fmt::format("{} links of {} {}{}", with_commas(run.hosts.size()),
                     counted(std::set(run.hosts.begin(), run.hosts.end()).size(), "host"),
                     run.sum.kind == EventKind::link_up ? "came up" : "went down", until);
}

void write_run(Page& page, const EventRun& run) {
  constexpr size_t kind_column = 21;
  constexpr size_t place_column = 34;
  page.write(to_local_text(run.sum.time)).pad_to(kind_column);
  page.write(to_string(run.sum.kind), event_tone(run.sum.kind)).pad_to(place_column);
  std::string details = run.hosts.empty() ? event_details(run.sum) : hosts_details(run);
  if (run.sweeps > 1)
    details += fmt::format(", in {} sweeps until {}", with_commas(run.sweeps), to_local_text(run.last));
  if (!run.sum.ends.empty())
    page.paragraph(run.hosts.empty() ? event_place(run.sum) : fold_hostlist(run.hosts), place_column);
  if (!details.empty()) page.paragraph(details, place_column, Tone::faint);
}

void write_timeline(Page& page, const EventStream& events, const std::string& scope, bool verbose) {
  uint64_t count = 0;
  uint64_t runs = 0;
  const auto write = [&](const EventRun& run) {
    write_run(page, run);
    ++runs;
  };
  EventJoiner joiner(write);
  events([&](Event& event) {
    ++count;
    verbose ? write({event, event.time}) : joiner.add(std::move(event));
  });
  joiner.finish();
  if (runs > 0) page.end_line();
  page.paragraph(fmt::format("{}{}. {}", count == 0 ? "No events" : counted(count, "event"),
                             runs < count ? " (-v lists all)" : "", scope));
}

}  // namespace

std::vector<ColumnSpec> event_columns() {
  return column_specs(event_fields());
}

Report events_report(const EventStream& events, std::string scope, bool verbose) {
  Report report;
  report.is_verdict = true;
  report.table = [&events, all = std::make_shared<std::vector<Event>>()] {
    constexpr size_t most_to_sort = 500'000;
    events([&](Event& event) {
      if (all->size() == most_to_sort)
        throw UsageError("--sort takes at most {} events; choose a shorter time", with_commas(most_to_sort));
      all->push_back(std::move(event));
    });
    return make_table(event_fields(), pointers_to(*all));
  };
  report.table_pieces = [&events](const std::function<void(const Table&)>& write) {
    constexpr size_t piece_size = 20'000;
    std::vector<Event> piece;
    events([&](Event& event) {
      if (piece.size() == piece_size) {
        write(make_table(event_fields(), pointers_to(piece)));
        piece.clear();
      }
      piece.push_back(std::move(event));
    });
    write(make_table(event_fields(), pointers_to(piece)));
  };
  report.prose = [&events, scope = std::move(scope), verbose](Page& page) {
    write_timeline(page, events, scope, verbose);
  };
  report.json = [&events](JsonWriter& json) {
    const auto fields = event_fields();
    json.key("events").array([&] {
      events([&](const Event& event) { json.object([&] { write_members(json, fields, &event); }); });
    });
  };
  report.metrics = [&events](MetricWriter& metrics) {
    std::map<EventKind, uint64_t> counts;
    events([&](const Event& event) { ++counts[event.kind]; });
    metrics.family(fmt::format("{}_seen", events_metric_prefix), MetricType::gauge,
                   "Events of each kind in the chosen time.");
    for (const auto& [kind, count] : counts) metrics.sample({{"event", to_string(kind)}}, count);
  };
  return report;
}

}  // namespace rdmakit
