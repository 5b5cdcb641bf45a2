// Everything that rdmastat parses, apart from netlink: sysfs and ethtool text, counter names, captures and
// its state.
#include <cstdint>
#include <string>

#include "analysis/host/baseline.hpp"
#include "analysis/host/nccl_choice.hpp"
#include "report/host/counter_metrics.hpp"
#include "rules/host/check.hpp"
#include "source/host/capture.hpp"
#include "source/host/ethtool_text.hpp"
#include "source/host/gids.hpp"
#include "source/host/gpus.hpp"
#include "source/host/module_pages.hpp"
#include "source/host/nccl_settings.hpp"
#include "source/host/sysfs_text.hpp"
#include "store/host/baseline_file.hpp"
#include "store/host/capture_label.hpp"

using namespace rdmakit;

namespace {

void parse_as_sysfs(std::string_view text) {
  parse_counter_text(text);
  says_not_available(text);
  parse_state_code(text);
  parse_port_rate(text);
  parse_colon_guid(text);
  parse_pcie_speed(text);
  find_pci_address(text);
  find_uevent_value(text, "DRIVER");
  recorded_failure(text);
}

void parse_as_roce(const InputFile& file) {
  EthernetLink link{.statistics = parse_ethtool_text(file).statistics};
  for (const auto& each : link.statistics) is_per_queue(each.first);
  link.pfc = pfc_from_names(link.statistics);
  link.totals = normalise(link.statistics);
  Ethernet{{}, {link, link}}.combined();

  const HostPort port{.device = "mlx5_0",
                      .link_layer = "Ethernet",
                      .gids = GidTable{parse_gid(file.text).value_or(GidEntry())}};
  acs_redirects(file.text);
  decode_module([&](std::optional<uint8_t> page) {
    constexpr size_t half = 128;
    return file.text.substr(std::min<size_t>(page ? half * (*page % 4U + 1) : 0, file.text.size()), half);
  });
  const NcclSettings settings = parse_nccl_settings(file.text);
  nccl_uses_port(settings, port);
  nccl_gid_index(settings, port);
}

void export_as_counter_name(const std::string& name) {
  Counters counters;
  for (const CounterGroup group : counter_groups) {
    if (auto counter = make_counter("", group, name, all_ones(32))) counters.push_back(std::move(*counter));
  }
  Sink sink;
  MetricWriter metrics(sink, MetricDialect::prometheus);
  write_counter_metrics(metrics, "rdma_port", {{{}, &counters}});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const InputFile file{"input", std::string(reinterpret_cast<const char*>(data), size)};
  parse_as_sysfs(file.text);
  parse_as_roce(file);
  export_as_counter_name(file.text);
  try {
    if (!file.text.starts_with('{')) {
      parse_capture_label(file);
      return 0;
    }
    HostState saved = parse_host_state(file);
    const HostBaseline& before = saved.baseline;
    HostBaseline now = before;
    if (!now.entries.empty()) now.entries.erase(now.entries.begin());
    for (const Finding& finding : check_host({HostSnapshot(), {}, &before}, {}, {}, {&saved.book})) {
      if (!finding.is_recalled) finding.sentences();
    }
    for (const BaselineEntry& entry : now.entries) rises_between(before.entries.front(), entry);
    carry_over_unread(before, now);
  } catch (const UsageError&) {
    // Refusing is fine.
  }
  return 0;
}
