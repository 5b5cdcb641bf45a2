#include "store/host/baseline_file.hpp"

#include "base/text.hpp"
#include "model/guid.hpp"
#include "store/fault_json.hpp"

namespace rdmakit {
namespace {

void parse_saved_counters(const Json& row, CounterGroup group, Counters& counters) {
  const std::string key(directory_of(group));
  const Json* saved = optional_member(row, key.c_str());
  if (saved == nullptr) return;
  if (!saved->is_object()) throw UsageError("\"{}\" is not an object", key);
  for (const auto& item : saved->items()) {
    auto counter = make_counter("", group, item.key(), as_unsigned(item.value(), item.key()));
    if (counter) counters.push_back(std::move(*counter));
  }
}

/// A later release may know counters that this one does not.
LinkSamples parse_saved_links(const Json& saved) {
  if (!saved.is_object()) throw UsageError("\"ethernet\" is not an object");
  LinkSamples links;
  for (const auto& link : saved.items()) {
    if (!link.value().is_object()) throw UsageError("{} is not an object", excerpt(link.key()));
    for (const auto& item : link.value().items()) {
      if (const auto key = parse_ethernet_key(item.key()))
        links[link.key()].set(*key, as_unsigned(item.value(), item.key()));
    }
  }
  return links;
}

void write_saved_links(JsonWriter& json, const LinkSamples& links) {
  json.object([&] {
    for (const auto& link : links) {
      json.key(link.first).object([&] {
        for (const EthernetSample::Entry& counter : link.second.entries()) {
          if (counter.known) json.member(to_string(counter.key), counter.value);
        }
      });
    }
  });
}

BaselineEntry parse_baseline_entry(const Json& row) {
  BaselineEntry entry{as_text(required_member(row, "device"), "device")};
  if (const Json* port = optional_member(row, "port")) {
    entry.port = static_cast<unsigned>(as_unsigned(*port, "port", all_ones(32)));
  }
  if (const Json* guid = optional_member(row, "guid")) {
    entry.guid = parse_hex(as_text(*guid, "guid"));
    if (!entry.guid) throw UsageError("\"guid\" is not a GUID");
  }
  if (const Json* is_virtual = optional_member(row, "virtual")) {
    if (!is_virtual->is_boolean()) throw UsageError("\"virtual\" is not true or false");
    entry.is_virtual = is_virtual->get<bool>();
  }
  if (const Json* losses = optional_member(row, "carrier_losses")) {
    entry.carrier_losses = as_unsigned(*losses, "carrier_losses");
  }
  if (const Json* bytes = optional_member(row, "bytes")) entry.bytes = as_unsigned(*bytes, "bytes");
  Counters counters;
  for (const CounterGroup group : counter_groups) parse_saved_counters(row, group, counters);
  entry.errors = error_sample(counters);
  if (const Json* links = optional_member(row, "ethernet")) entry.links = parse_saved_links(*links);
  return entry;
}

}  // namespace

HostState parse_host_state(const InputFile& file) {
  const Json head = parse_json(file);
  HostState state;
  HostBaseline& baseline = state.baseline;
  std::string place = file.name;
  try {
    const auto time = parse_rfc3339(as_text(required_member(head, "time"), "time"));
    if (!time) throw UsageError("\"time\" is not a time");
    baseline.time = *time;
    if (const Json* boot_id = optional_member(head, "boot_id"))
      baseline.boot_id = as_text(*boot_id, "boot_id");
    if (const Json* book = optional_member(head, "book")) state.book = parse_fault_book(*book);
    const Json& entries = required_member(head, "entries");
    if (!entries.is_array()) throw UsageError("\"entries\" is not an array");
    for (const Json& row : entries) {
      place = fmt::format("{}, entry {}", file.name, baseline.entries.size() + 1);
      baseline.entries.push_back(parse_baseline_entry(row));
    }
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", place, error.what());
  }
  return state;
}

void write_host_state(JsonWriter& json, const HostBaseline& baseline, const FaultBook& book) {
  json.member("time", to_rfc3339(baseline.time));
  json.member("boot_id", baseline.boot_id);
  write_fault_book(json.key("book"), book);
  json.key("entries").objects(baseline.entries, [&](const BaselineEntry& entry) {
    json.member("device", entry.device);
    json.member("port", entry.port);
    json.member("guid", guid_text(entry.guid));
    json.member("virtual", entry.is_virtual);
    json.member("carrier_losses", entry.carrier_losses);
    for (const CounterGroup group : counter_groups) {
      json.key(directory_of(group)).object([&] {
        for (const HostSample::Entry& counter : entry.errors.entries()) {
          if (counter.known && counter.key.group == group) json.member(counter.key.name, counter.value);
        }
      });
    }
    if (entry.bytes) json.member("bytes", entry.bytes);
    if (!entry.links.empty()) write_saved_links(json.key("ethernet"), entry.links);
  });
}

}  // namespace rdmakit
