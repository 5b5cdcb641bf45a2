#include "report/host/catalogue_report.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "model/host/vendors/tables.hpp"
#include "report/host/counter_metrics.hpp"

namespace rdmakit {
namespace {

Counter example_of(const CatalogueEntry& entry) {
  return {.group = entry.group, .name = std::string(entry.name), .info = entry.info};
}

/// Some standard counters are not in sysfs, and only ibfabricerr reads them.
bool is_in_sysfs(const CatalogueEntry& entry) {
  return entry.ethernet == nullptr && describe_counter(entry.group, entry.name) != nullptr;
}

/// "ethtool" for a driver's name, and "ethernet" for ours.
std::string_view group_of(const CatalogueEntry& entry) {
  if (entry.ethernet == nullptr) return directory_of(entry.group);
  return entry.name == entry.info->name ? "ethernet" : "ethtool";
}

std::string_view unit_of(const CatalogueEntry& entry) {
  if (entry.ethernet == nullptr) return to_string(entry.info->unit);
  return entry.ethernet->is_time() && group_of(entry) == "ethernet" ? "seconds" : entry.ethernet->unit;
}

std::string ethernet_drivers_of(const CatalogueEntry& entry) {
  std::vector<std::string> drivers;
  for (const NativeCounter& native : native_ethernet_counters()) {
    if (group_of(entry) == "ethtool" ? native.name != entry.name : native.key.counter != entry.ethernet->id)
      continue;
    for (const std::string_view driver : split(native.drivers, ',')) {
      if (std::count(drivers.begin(), drivers.end(), driver) == 0) drivers.emplace_back(driver);
    }
  }
  return join(drivers, ", ");
}

/// A numbered row of counters has no one name.
Value metric_of(const CatalogueEntry& entry, const std::string& prefix = "rdma_port") {
  if (entry.ethernet != nullptr) return entry.ethernet->metric();
  if (!is_in_sysfs(entry) || entry.name.ends_with(vendors::any_number)) return {};
  return counter_metric_name(prefix, example_of(entry));
}

std::string drivers_of(const CatalogueEntry& entry) {
  if (entry.ethernet != nullptr) return ethernet_drivers_of(entry);
  if (entry.group != CounterGroup::hardware) return "any with InfiniBand counters";
  const auto drivers = drivers_with(entry.name);
  return drivers.empty() ? "any" : join(drivers, ", ");
}

std::string_view type_of(const CounterInfo& info) {
  constexpr std::array<std::string_view, 3> names{"counter", "gauge", "setting"};
  return names[static_cast<size_t>(info.type)];
}

unsigned bits_of(const CatalogueEntry& entry) {
  return entry.group == CounterGroup::extended ? 64 : entry.info->bits;
}

std::string_view verdict_on(Symptom symptom) {
  if (is_fault(symptom)) return "A rise is a fault.";
  if (symptom == Symptom::echo) return "A rise points to trouble elsewhere, not on this port.";
  if (symptom == Symptom::noise) return "A rise is an error, but no fault of the port or the fabric.";
  return symptom == Symptom::congestion ? "A rise is normal under load." : "A rise is no fault.";
}

FieldTable<const CatalogueEntry*> catalogue_fields() {
  using Row = const CatalogueEntry*;
  return {
      {{"counter", Cell::text, In::columns | In::json | In::labels, "Its native name"},
       [](Row e) { return e->name; }},
      {{"group", Cell::text, In::csv | In::json,
        "Its directory in sysfs, ethtool, or ethernet for a normalised name"},
       [](Row e) { return is_in_sysfs(*e) || e->ethernet != nullptr ? Value(group_of(*e)) : Value(); }},
      {{"perfquery", Cell::text, In::csv | In::json, "Its name in perfquery and ibfabricerr"},
       [](Row e) {
         return standard_counter(e->group, e->name) || (!is_in_sysfs(*e) && e->ethernet == nullptr)
                    ? Value(e->info->name)
                    : Value();
       }},
      {{"drivers", Cell::text, In::csv | In::json, "The drivers that have it"},
       [](Row e) { return drivers_of(*e); }},
      {{"type", Cell::text, In::csv | In::json, "counter, gauge or setting"},
       [](Row e) { return type_of(*e->info); }},
      {{"unit", Cell::text, In::columns | In::json, "What it counts; a word is four bytes"},
       [](Row e) { return unit_of(*e); }},
      {{"bits", Cell::number, In::csv | In::json, "Its width, or the narrowest in use"},
       [](Row e) { return bits_of(*e); }},
      {{"fault", Cell::text, In::columns | In::json, "Whether a rise is a fault"},
       [](Row e) { return is_fault(e->info->symptom); }},
      {{"metric", Cell::text, In::csv | In::json | In::labels, "Its metric, for a port"},
       [](Row e) { return metric_of(*e); }},
      {{"meaning", Cell::elastic, In::columns | In::json, "What it counts"},
       [](Row e) { return e->info->meaning; }},
      {{"cause", Cell::elastic, In::csv | In::json, "What usually makes it rise"},
       [](Row e) { return text_or_absent(e->info->cause); }},
      {{"advice", Cell::elastic, In::csv | In::json, "What to try"},
       [](Row e) { return text_or_absent(e->info->advice); }},
  };
}

void write_explanation(Page& page, const CatalogueEntry& entry) {
  const CounterInfo& info = *entry.info;
  page.write(entry.name, Tone::strong);
  if (entry.name != info.name) page.write(fmt::format(" ({})", info.name));
  page.end_line();
  page.labelled("Meaning", info.meaning);
  if (info.type == CounterType::counter) page.labelled("Fault", verdict_on(info.symptom));
  page.labelled("Cause", info.cause);
  page.labelled("Try", info.advice);
  const bool sticks = entry.group == CounterGroup::standard && bits_of(entry) < 64;
  page.labelled(
      "Type",
      fmt::format("{} of {}{}, {} bits{}", type_of(info), info.unit == CounterUnit::words ? "four-byte " : "",
                  unit_of(entry), bits_of(entry), sticks ? " at least; it stops at its largest value" : ""));
  if (entry.ethernet != nullptr) {
    page.labelled("Found in", fmt::format("{} (drivers: {})",
                                          group_of(entry) == "ethtool" ? "ethtool" : "a port's Ethernet side",
                                          drivers_of(entry)));
    return page.labelled("Metric", metric_of(entry).text());
  }
  page.labelled("Found in", is_in_sysfs(entry) ? fmt::format("{}/ (drivers: {})", directory_of(entry.group),
                                                             drivers_of(entry))
                                               : "ibfabricerr only");
  const Value metric = metric_of(entry);
  if (metric.absent()) return;
  page.labelled("Metric", entry.group != CounterGroup::hardware
                              ? metric.text()
                              : fmt::format("{}, or for a whole device {}", metric.text(),
                                            metric_of(entry, "rdma_device").text()));
}

}  // namespace

std::vector<CatalogueEntry> search_catalogue(const std::string& query) {
  std::string pattern = to_lower(trim(query));
  if (pattern.starts_with("rdma_device_hw_")) pattern.replace(0, 11, "rdma_port");
  // A variant of an entry's name, such as TxWaitVL3 or vport_out_of_buffer.
  const CounterInfo* variant = describe_counter(CounterGroup::hardware, trim(query));
  if (variant != nullptr && variant->name != trim(query))
    return {{CounterGroup::hardware, trim(query), variant}};
  std::vector<CatalogueEntry> found;
  for (const CatalogueEntry& entry : catalogue_with_ethernet()) {
    const auto matches = [&](std::string_view name) { return glob_matches(pattern, to_lower(name)); };
    const bool by_perfquery_name = entry.group == CounterGroup::standard && matches(entry.info->name);
    const bool by_metric =
        pattern.starts_with("rdma_port_") && group_of(entry) != "ethtool" && matches(metric_of(entry).text());
    if (matches(entry.name) || by_perfquery_name || by_metric) found.push_back(entry);
  }
  return found;
}

std::vector<ColumnSpec> catalogue_columns() {
  return column_specs(catalogue_fields());
}

Report catalogue_report(const std::vector<CatalogueEntry>& entries) {
  Report report;
  report.table = [&entries] { return make_table(catalogue_fields(), pointers_to(entries)); };
  report.prose = [&entries](Page& page) {
    for (const CatalogueEntry& entry : entries) {
      if (&entry != &entries.front()) page.end_line();
      write_explanation(page, entry);
    }
  };
  report.json = [&entries](JsonWriter& json) {
    write_objects(json.key("counters"), catalogue_fields(), pointers_to(entries));
  };
  report.metrics = [&entries](MetricWriter& metrics) {
    metrics.family("rdma_explain_fault", MetricType::gauge, "1 if a rise of the counter is a fault.");
    // Unlike the column, this label also gives the group of a counter that sysfs does not have.
    const FieldTable<const CatalogueEntry*> group{
        {{.name = "group", .uses = In::labels},
         [](const CatalogueEntry* entry) { return group_of(*entry); }}};
    const auto fields = group + catalogue_fields();
    for (const CatalogueEntry& entry : entries)
      metrics.sample(labels_of(fields, &entry), is_fault(entry.info->symptom));
  };
  return report;
}

}  // namespace rdmakit
