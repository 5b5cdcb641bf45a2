#include "ibkv/report/bench_report.hpp"

#include <arpa/inet.h>

#include "base/text.hpp"
#include "ibkv/report/pass_fields.hpp"

namespace rdmakit::kv {
namespace {

std::string gid_text(const Gid& gid) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(AF_INET6, gid.data(), text.data(), text.size());
  return text.data();
}

void write_settings(JsonWriter& json, const BenchSettings& settings) {
  const Workload& workload = settings.workload;
  json.members({{"server", to_string(settings.client.server)},
                {"transport", to_string(settings.client.link.transport)},
                {"threads", settings.threads},
                {"depth", settings.client.depth},
                {"batch", settings.client.batch},
                {"keys", workload.keys},
                {"distribution", to_string(workload.distribution)},
                {"skew", workload.distribution == Distribution::zipfian ? Value(workload.skew) : Value()},
                {"seed", workload.seed}});
  json.key("mix").object([&] {
    for (size_t i = 0; i < verb_names.size(); ++i) json.member(verb_names[i], workload.mix[i]);
  });
}

void write_path(JsonWriter& json, const RdmaPath& path) {
  json.members({{"device", path.route.device},
                {"port", path.route.port},
                {"fabric", to_string(path.route.address.fabric)},
                {"gid_index", path.route.gid_index},
                {"gid", gid_text(path.route.address.gid)},
                {"mtu_bytes", path.mtu},
                {"inline_bytes", path.largest_inline},
                {"huge_pages", path.huge_pages}});
}

void write_port_errors(JsonWriter& json, const PortErrors& port) {
  json.members({{"device", port.device}, {"port", port.port}, {"watched", port.watched}});
  json.key("risen").objects(port.risen, [&](const ErrorRise& counter) {
    json.members({{"counter", counter.name},
                  {"increase", counter.change.count},
                  {"exact", counter.change.exact()},
                  {"fault", is_fault(counter.info->symptom)}});
  });
  json.key("saturated").values(port.saturated);
}

template <class T>
void object_or_null(JsonWriter& json, const std::optional<T>& maybe, void (*write)(JsonWriter&, const T&)) {
  if (!maybe) return json.value({});
  json.object([&] { write(json, *maybe); });
}

void write_bench_json(JsonWriter& json, const BenchSettings& settings, const BenchResult& result) {
  write_settings(json, settings);
  object_or_null(json.key("path"), result.path, write_path);
  write_objects(json.key("preparation"), pass_fields(), pointers_to(result.preparation));
  write_objects(json.key("passes"), pass_fields(), pointers_to(result.passes));
  object_or_null(json.key("error_counters"), result.port_errors, write_port_errors);
  json.key("failures").values(failures_of(result, settings.standards));
}

void write_heading(Page& page, const BenchSettings& settings, const std::optional<RdmaPath>& path) {
  const std::string way =
      !path ? "TCP"
            : fmt::format("{}/{} ({}, GID {}, MTU {})", path->route.device, path->route.port,
                          to_string(path->route.address.fabric), path->route.gid_index, path->mtu);
  page.paragraph(fmt::format("{} over {}", to_string(settings.client.server), way));
  page.paragraph(fmt::format("{}, depth {}, batch {}, {} ({})", counted(settings.threads, "thread"),
                             settings.client.depth, settings.client.batch,
                             counted(settings.workload.keys, "key"),
                             to_string(settings.workload.distribution)));
  page.end_line();
}

void write_risen_counters(Page& page, const PortErrors& port) {
  const std::string counters =
      fmt::format("{} on {}/{}", counted(port.watched, "error counter"), port.device, port.port);
  if (!port.saturated.empty()) {
    page.paragraph(
        fmt::format(
            "These counters are stuck at their largest value, and count nothing until they are reset: {}.",
            join(port.saturated, ", ")),
        0, Tone::warning);
  }
  if (port.risen.empty()) return page.paragraph(fmt::format("None of {} rose.", counters));
  page.paragraph(fmt::format("{} of {} rose:", port.risen.size(), counters), 0, Tone::warning);
  for (const ErrorRise& rise : port.risen) {
    page.paragraph(to_string(rise), 2, is_fault(rise.info->symptom) ? Tone::critical : Tone::strong);
    page.paragraph(fmt::format("{} {}", rise.info->meaning, rise.info->advice), 4);
  }
}

void write_verdict(Page& page, const BenchResult& result, bool failed) {
  const Tally total = result.total();
  if (failed || result.connection_failed) {
    page.write("FAILED: ", Tone::critical);
  } else if (!result.problems.empty()) {
    page.write("INCOMPLETE: ", Tone::warning);
  } else {
    page.write("PASSED: ", Tone::good);
  }
  page.paragraph(fmt::format("{} in all, {} corrupt, {} failed.", counted(total.ops(), "operation"),
                             with_commas(total.corrupt), with_commas(total.errors)));
}

}  // namespace

Report bench_report(const BenchSettings& settings, const BenchResult& result,
                    const TableOptions& table_options) {
  Report report;
  report.problems = result.problems;
  report.notes = result.notes;
  report.failed_check = !failures_of(result, settings.standards).empty();
  report.table = [&] { return make_table(pass_fields(), pointers_to(result.passes)); };
  report.prose = [&, table = report.table, table_options, failed = report.failed_check](Page& page) {
    write_heading(page, settings, result.path);
    TableWriter().write(page, table(), table_options);
    if (!result.passes.empty()) page.end_line();
    if (result.port_errors) write_risen_counters(page, *result.port_errors);
    write_verdict(page, result, failed);
  };
  report.json = [&](JsonWriter& json) { write_bench_json(json, settings, result); };
  report.metrics = [&](MetricWriter& metrics) { write_bench_metrics(metrics, settings, result); };
  return report;
}

}  // namespace rdmakit::kv
