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

double saved_age(const Json& seconds) {
  if (!seconds.is_number() || seconds.get<double>() < 0)
    throw UsageError("an age is not a number of seconds");
  return seconds.get<double>();
}

BaselineEntry parse_baseline_entry(const Json& row) {
  BaselineEntry entry{required_text(row, "device")};
  entry.port = optional_unsigned<unsigned>(row, "port");
  if (const Json* guid = optional_member(row, "guid")) {
    entry.guid = parse_hex(as_text(*guid, "guid"));
    if (!entry.guid) throw UsageError("\"guid\" is not a GUID");
  }
  entry.is_virtual = is_flag_set(row, "virtual");
  entry.was_active = is_flag_set(row, "was_active");
  entry.had_address = is_flag_set(row, "had_address");
  entry.carrier_losses = optional_unsigned(row, "carrier_losses");
  entry.bytes = optional_unsigned(row, "bytes");
  entry.packets = optional_unsigned(row, "packets");
  entry.module_serials = optional_text(row, "modules");
  if (const Json* errors = optional_member(row, "pcie_errors")) {
    const auto count = [&](const char* name) { return required_unsigned(*errors, name); };
    entry.pcie_errors = PcieErrors{count("corrected"), count("non_fatal"), count("fatal")};
  }
  if (const Json* losses = optional_member(row, "losses")) {
    entry.losses = LossSpell{{required_time(*losses, "from"), required_time(*losses, "until")},
                             required_unsigned(*losses, "count")};
  }
  if (const Json* age = optional_member(row, "age")) entry.age = saved_age(*age);
  if (const Json* ages = optional_member(row, "counter_ages")) {
    for (const auto& item : ages->items()) entry.counter_ages[item.key()] = saved_age(item.value());
  }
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
    baseline.time = required_time(head, "time");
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
    if (entry.packets) json.member("packets", entry.packets);
    if (entry.was_active) json.member("was_active", true);
    if (entry.had_address) json.member("had_address", true);
    if (!entry.module_serials.empty()) json.member("modules", entry.module_serials);
    if (const auto& errors = entry.pcie_errors) {
      json.key("pcie_errors").object([&] {
        json.members(
            {{"corrected", errors->corrected}, {"non_fatal", errors->non_fatal}, {"fatal", errors->fatal}});
      });
    }
    if (const auto& losses = entry.losses) {
      json.key("losses").object([&] {
        json.members({{"from", to_rfc3339(losses->span.from)},
                      {"until", to_rfc3339(losses->span.until)},
                      {"count", losses->count}});
      });
    }
    if (entry.age > 0) json.member("age", entry.age);
    if (!entry.counter_ages.empty()) {
      json.key("counter_ages").object([&] {
        for (const auto& counter : entry.counter_ages) json.member(counter.first, counter.second);
      });
    }
    if (!entry.links.empty()) write_saved_links(json.key("ethernet"), entry.links);
  });
}

}  // namespace rdmakit
