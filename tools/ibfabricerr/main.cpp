#include "base/text.hpp"
#include "cli/tool.hpp"
#include "ibfabricerr/commands.hpp"
#include "report/fabric/check_report.hpp"
#include "report/fabric/links_report.hpp"
#include "report/fabric/path_report.hpp"
#include "report/fabric/reset_report.hpp"
#include "report/fabric/sweep_report.hpp"
#include "report/findings.hpp"
#include "report/rules_report.hpp"
#include "source/settings/settings_files.hpp"

namespace rdmakit::ibfabricerr {
namespace {

Options counter_options(Settings& settings) {
  return {
      flag_option("--details", "Also read the causes of receive errors and discards", settings.details),
      {"-s,--suppress", "LIST", "Leave out these counters",
       [&settings](const std::string& list) {
         for (const auto name : split(list, ',')) settings.suppressed.insert(counter_named(name));
       }},
      {"-c,--suppress-common", "", "Leave out PortRcvSwitchRelayErrors",
       [&settings](const std::string&) { settings.suppressed.insert(PortCounter::rcv_switch_relay_errors); }},
  };
}

Tool make_tool(Settings& settings) {
  const Options fabric = settings.fabric.options();
  const Options counters = counter_options(settings);
  const Option from_file =
      text_option("--from-file", "FILE",
                  "Read a snapshot, or the output of ibdiagnet, ibnetdiscover, iblinkinfo or ibqueryerrors, "
                  "instead of the fabric; - is standard input",
                  settings.from_file);
  const Option thresholds =
      text_option("--threshold-file", "FILE",
                  "Report a counter only above its threshold, given as SymbolErrorCounter=10 or =120/h",
                  settings.threshold_file);
  const Option interval =
      real_option("-i,--interval", "SECONDS", "Sweep twice, this far apart, and judge the change",
                  settings.interval, 0.01, 86400);
  const Option since = text_option(
      "--since", "SNAPSHOT", "Judge the change since this output of sweep --json, ibdiagnet or ibqueryerrors",
      settings.since);

  const Options of_check{
      interval,
      since,
      text_option("--state", "FILE", "Judge the change since the last run with this file",
                  settings.state_file),
      text_option("--expect", "TOPOLOGY",
                  "The cabling that there should be: a snapshot, or the output of ibdiagnet, ibnetdiscover "
                  "or iblinkinfo",
                  settings.expect),
      flag_option("--paths", "With --nodes: also judge the cables between switches that these hosts can use",
                  settings.paths),
      choice_option("--routing", "MODE",
                    "With --paths: adaptive takes all shortest paths (the default), and static only the "
                    "forwarding tables' routes",
                    settings.routing,
                    {{"adaptive", Reach::shortest_paths}, {"static", Reach::static_routes}}),
      flag_option("--routes", "Follow the route between each two adapters, to find loops, holes and detours",
                  settings.routes),
      text_option(
          "--acknowledged", "FILE",
          "Known faults, which are only info until they expire: lines of a hostlist, a date and a reason",
          settings.acknowledged),
      flag_option("--print-hosts", "Print only the hostlist of the hosts that have a finding above info",
                  settings.print_hosts),
      thresholds,
      from_file,
  };
  const Options of_path{
      argument("FROM", "A host, an adapter or a switch: its name, its GUID or lid:N", settings.path.from),
      argument("TO", "The other end, likewise", settings.path.to),
      interval,
      since,
  };
  const Options of_sweep{
      text_option("--state", "FILE", "Give totals that keep rising when others clear a counter",
                  settings.state_file),
      choice_option("--compat", "NAME", "Use the metric names of another exporter", settings.exporter_compat,
                    {{"infiniband-exporter", true}}),
      thresholds,
      from_file,
  };
  const Options of_reset{
      flag_option("--all", "Every port of the fabric", settings.all),
      flag_option("--saturated", "Only counters that have stuck at their largest value",
                  settings.reset_scope.saturated_only),
      flag_option("--errors-only", "Keep the counters of traffic and transmit wait",
                  settings.reset_scope.errors_only),
      flag_option("--dry-run", "Print what would be cleared, and clear nothing", settings.dry_run),
      flag_option("--yes", "Go ahead and clear", settings.yes),
  };
  const auto bound = [&settings](auto* command) {
    return [&settings, command](Output& output) { command(settings, output); };
  };
  return {"ibfabricerr",
          "Sweep an InfiniBand fabric's counters and say what is wrong",
          {
              {"check", "What is wrong, on which cable, and what to do", of_check + counters + fabric,
               std::string(fabric_check_prefix), fabric_finding_columns, bound(check)},
              {"path", "Each hop between two nodes, there and back, with its errors",
               of_path + settings.fabric.access_options(), std::string(path_metric_prefix), path_columns,
               bound(path)},
              {"sweep", "Every counter of every port; its JSON is a snapshot", of_sweep + counters + fabric,
               "ibfabric", sweep_columns, bound(sweep)},
              {"links", "Every cable once, with both ends, width and speed", Options{from_file} + fabric,
               "ibfabric_links", links_columns, bound(links)},
              {"reset", "Clear counters, and print what they held", of_reset + counters + fabric,
               "ibfabric_reset", reset_columns, bound(reset)},
              {"explain",
               "What fires a rule of check, why it matters and what to do",
               {text_option("RULE", "RULE", "A rule's name, a kind or a glob (default: all)", settings.rule)},
               std::string(explain_prefix),
               rule_columns,
               bound(explain)},
          }};
}

}  // namespace
}  // namespace rdmakit::ibfabricerr

int main(int argc, char** argv) {
  rdmakit::ibfabricerr::Settings settings;
  return rdmakit::run_tool(rdmakit::ibfabricerr::make_tool(settings), argc, argv);
}
