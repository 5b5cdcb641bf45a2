#include "cli/host_options.hpp"
#include "cli/tool.hpp"
#include "ibtraffic/stream.hpp"
#include "ibtraffic/top.hpp"

namespace rdmakit::ibtraffic {
namespace {

Option units_option(size_t& unit) {
  std::vector<std::string> labels;
  labels.reserve(rate_units.size());
  for (const RateUnit& each : rate_units) labels.emplace_back(each.label);
  // Letter case is all that tells bits from bytes, so here it counts.
  const auto set = [&unit, labels](const std::string& text) {
    for (unit = 0; unit < labels.size(); ++unit) {
      if (text == labels[unit] || text + "/s" == labels[unit]) return;
    }
    throw UsageError("write Gb/s for gigabits, or GB/s or GiB/s for bytes, in that letter case");
  };
  return {"--units", "UNITS",
          "The units of the table (default Gb/s); other formats always give bytes per second", set, labels};
}

Tool make_tool(Settings& settings) {
  const Options view{
      seconds_option("-i,--interval", "The time between readings, such as 10 or 100ms (default 1)",
                     settings.interval, 0.001, 86400),
      units_option(settings.unit),
      choice_option("--by", "WHAT",
                    "Show a row for each port (the default), or the sum for each host or switch",
                    settings.by_node, {{"port", false}, {"node", true}}),
  };
  const Options streaming{
      integer_option("--count", "N", "Stop after this many intervals", settings.count, 1),
      integer_option("--top", "N", "Show only the N busiest rows or, with --sort, the first N in that order",
                     settings.top, 1, 1'000'000),
  };
  const Options local = port_selection_options(settings.ports) + Options{sysroot_option(settings.sysroot)};
  const auto stream_command = [&](const char* name, const char* summary, TrafficScope scope,
                                  const Options& options) {
    return Command{name,
                   summary,
                   view + streaming + options,
                   std::string(traffic_metric_prefix(scope)),
                   [&settings, scope] { return traffic_columns(scope, rate_units[settings.unit]); },
                   [&settings, scope](Output& output) { stream(scope, settings, output); }};
  };
  const Option of_fabric =
      flag_option("--fabric", "Show the whole fabric instead of this host", settings.top_of_fabric);
  const std::vector<Example> examples{
      {"local", "This host's ports, once a second", "ibtraffic"},
      {"local", "Their sum, in gigabytes per second", "ibtraffic --by node --units GB/s"},
      {"fabric", "The ten busiest ports, every two seconds", "ibtraffic fabric -i 2s --top 10"},
      {"fabric", "The five ports that wait longest to send", "ibtraffic fabric --top 5 --sort -tx_wait"},
      {"top", "The whole fabric on a full screen", "ibtraffic top fabric"},
  };
  return {"ibtraffic",
          "Live RDMA rates, for this host or the whole fabric",
          {stream_command("local", "Rates of this host's ports", TrafficScope::local, local),
           stream_command("fabric", "Rates of every port of the InfiniBand subnet", TrafficScope::fabric,
                          settings.fabric.options),
           {.name = "top",
            .summary = "A full-screen view of this host or the fabric; press ? for help",
            .options = Options{of_fabric} + view + local + settings.fabric.options,
            .run = [&settings](Output& output) { top(settings, output); }}},
          examples};
}

}  // namespace
}  // namespace rdmakit::ibtraffic

int main(int argc, char** argv) {
  rdmakit::ibtraffic::Settings settings;
  return rdmakit::run_tool(rdmakit::ibtraffic::make_tool(settings), argc, argv);
}
