#include "report/host/baseline_writer.hpp"

#include "model/guid.hpp"

namespace rdmakit {

void write_baseline(JsonWriter& json, const HostBaseline& baseline) {
  json.member("time", to_rfc3339(baseline.time));
  json.member("boot_id", baseline.boot_id);
  json.key("entries").objects(baseline.entries, [&](const BaselineEntry& entry) {
    json.member("device", entry.device);
    json.member("port", entry.port);
    json.member("guid", guid_text(entry.guid));
    json.member("virtual", entry.is_virtual);
    json.member("carrier_losses", entry.carrier_losses);
    for (const CounterGroup group : counter_groups) {
      json.key(directory_of(group)).object([&] {
        for (const Counter& counter : entry.counters) {
          if (counter.group == group) json.member(counter.name, counter.value);
        }
      });
    }
  });
}

}  // namespace rdmakit
