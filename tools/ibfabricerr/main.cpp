#include "base/text.hpp"
#include "cli/tool.hpp"
#include "cli/typed_values.hpp"
#include "ibfabricerr/commands.hpp"
#include "report/fabric/check_report.hpp"
#include "report/fabric/events_report.hpp"
#include "report/fabric/jobs_report.hpp"
#include "report/fabric/links_report.hpp"
#include "report/fabric/nodes_report.hpp"
#include "report/fabric/path_report.hpp"
#include "report/fabric/phy_report.hpp"
#include "report/fabric/reset_report.hpp"
#include "report/fabric/sweep_report.hpp"
#include "report/fabric/topology_report.hpp"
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

Option from_file_option(Settings& settings) {
  return text_option(
      "--from-file", "FILE",
      "Read a snapshot, or the output of ibdiagnet, ibnetdiscover, iblinkinfo or ibqueryerrors, "
      "instead of the fabric; - is standard input",
      settings.from_file);
}

Option threshold_option(Settings& settings) {
  return text_option("--threshold-file", "FILE",
                     "Report a counter only above its threshold, given as SymbolErrorCounter=10 or =120/h",
                     settings.threshold_file);
}

Option interval_option(Settings& settings) {
  return seconds_option("-i,--interval",
                        "Sweep twice, this far apart, such as 10 or 2m, and judge the change",
                        settings.interval, 0.01, 86400);
}

Options history_options(Settings& settings) {
  return {
      text_option("--history", "FILE", "Read the sweeps that record has stored, instead of the fabric",
                  settings.history),
      text_option("--at", "TIME",
                  "With --history: the last sweep up to this time, such as 02:13, '2026-01-05 02:13' or 2h "
                  "(default: the latest)",
                  settings.at),
  };
}

Option expect_option(Settings& settings) {
  return {"--expect", "TOPOLOGY",
          "The cabling that there should be: a snapshot, the output of ibdiagnet, ibnetdiscover or "
          "iblinkinfo, or a cable plan in CSV; several plans add up",
          [&settings](const std::string& path) {
            if (!path.empty()) settings.expect.push_back(path);
          }};
}

Option acknowledged_option(Settings& settings) {
  return text_option(
      "--acknowledged", "FILE",
      "Known faults, which are only info until they expire: lines of a hostlist, a date and a reason",
      settings.acknowledged);
}

/// What check and record have in common.
Options judging_options(Settings& settings) {
  return {
      expect_option(settings),
      flag_option("--paths", "With --nodes: also judge the cables between switches that these hosts can use",
                  settings.paths),
      choice_option("--routing", "MODE",
                    "With --paths: adaptive takes all shortest paths (the default), and static only the "
                    "forwarding tables' routes",
                    settings.routing,
                    {{"adaptive", Reach::shortest_paths}, {"static", Reach::static_routes}}),
      flag_option("--routes", "Follow the route between each two adapters, to find loops, holes and detours",
                  settings.routes),
      flag_option("--phy",
                  "Also judge bit error rates, light, heat, fans and firmware, through NVIDIA's vendor class",
                  settings.phy),
      acknowledged_option(settings),
      threshold_option(settings),
  };
}

Options check_options(Settings& settings) {
  const Options baselines{
      interval_option(settings),
      text_option(
          "--since", "SNAPSHOT",
          "Judge the change since this output of sweep --json, ibdiagnet or ibqueryerrors; with --history, "
          "since this time",
          settings.since),
      text_option("--state", "FILE", "Judge the change since the last run with this file",
                  settings.state_file),
  };
  const Options last{
      flag_option("--print-hosts", "Print only the hostlist of the hosts that have a finding above info",
                  settings.print_hosts),
      from_file_option(settings),
  };
  return baselines + judging_options(settings) + last + history_options(settings) +
         Options{text_option("--until", "TIME", "The same as --at", settings.at)};
}

Options path_options(Settings& settings) {
  return {
      argument("FROM", "A host, an adapter or a switch: its name, its GUID or lid:N", settings.path.from),
      argument("TO", "The other end, likewise", settings.path.to),
      interval_option(settings),
      text_option("--since", "SNAPSHOT",
                  "Judge the change since this output of sweep --json, ibdiagnet or ibqueryerrors",
                  settings.since),
  };
}

Options record_options(Settings& settings) {
  const auto set_size = [&settings](const std::string& text) {
    constexpr uint64_t smallest = 128 * uint64_t{1024};
    settings.history_size = parse_size(text);
    if (settings.history_size < smallest) throw UsageError("{} is less than the least, 128K", excerpt(text));
  };
  const Options own{
      text_option("--history", "FILE", "The file to add the sweep to, which is created if need be",
                  settings.history),
      {"--history-size", "SIZE",
       "Keep it under this size, by dropping old traffic counters first (default 1G)", set_size},
      text_option("--textfile-dir", "DIR",
                  "Also write the findings and the counters as metrics for node_exporter",
                  settings.textfile_directory),
      text_option("--import-state", "FILE",
                  "Start a new history from the totals in this file of sweep --state, if it exists",
                  settings.state_to_import),
      flag_option("--rediscover", "Ask about every cable, even those whose counters show no change",
                  settings.rediscover),
      text_option("--from-file", "SNAPSHOT", "Store this sweep, under its own time, instead of the fabric's",
                  settings.from_file),
  };
  return own + judging_options(settings);
}

Options events_options(Settings& settings) {
  return {
      text_option("--history", "FILE", "The file that record writes", settings.history),
      text_option("--since", "TIME", "From this time on, such as 02:13, '2026-01-05 02:13' or 2h",
                  settings.since),
      text_option("--until", "TIME", "Up to this time", settings.at),
  };
}

Options sweep_options(Settings& settings) {
  return {
      text_option("--state", "FILE", "Give totals that keep rising when others clear a counter",
                  settings.state_file),
      choice_option("--compat", "NAME", "Use the metric names of another exporter", settings.exporter_compat,
                    {{"infiniband-exporter", true}}),
      threshold_option(settings),
      from_file_option(settings),
  };
}

Options reset_options(Settings& settings) {
  return {
      flag_option("--all", "Every port of the fabric", settings.all),
      flag_option("--saturated", "Only counters that have stuck at their largest value",
                  settings.reset_scope.saturated_only),
      flag_option("--errors-only", "Keep the counters of traffic and transmit wait",
                  settings.reset_scope.errors_only),
      flag_option("--dry-run", "Print what would be cleared, and clear nothing", settings.dry_run),
      flag_option("--yes", "Go ahead and clear", settings.yes),
  };
}

Tool make_tool(Settings& settings) {
  const Options fabric = settings.fabric.options();
  const Options counters = counter_options(settings);
  const Options history = history_options(settings);
  const Options one_sweep = Options{from_file_option(settings)} + history + fabric;
  const auto bound = [&settings](auto* command) {
    return [&settings, command](Output& output) { command(settings, output); };
  };
  return {"ibfabricerr",
          "Sweep an InfiniBand fabric's counters and say what is wrong",
          {
              {"check",
               "What is wrong, on which cable, and what to do",
               check_options(settings) + counters + fabric,
               std::string(fabric_check_prefix),
               fabric_finding_columns,
               bound(check),
               {{"dot", Format::dot}}},
              {"path", "Each hop between two nodes, there and back, with its errors",
               path_options(settings) + settings.fabric.access_options(), std::string(path_metric_prefix),
               path_columns, bound(path)},
              {"sweep", "Every counter of every port; its JSON is a snapshot",
               sweep_options(settings) + history + counters + fabric, std::string(sweep_prefix),
               sweep_columns, bound(sweep)},
              {"links", "Every cable once, with both ends, width and speed", one_sweep, "ibfabric_links",
               links_columns, bound(links)},
              {"topology",
               "Tiers, hosts on each leaf and oversubscription; also for Slurm and Graphviz",
               one_sweep,
               std::string(topology_metric_prefix),
               topology_columns,
               bound(topology),
               {{"dot", Format::dot}, {"slurm", Format::slurm}}},
              {"recable", "A technician's list of the cables to move, swap or connect",
               Options{expect_option(settings), acknowledged_option(settings)} + one_sweep,
               std::string(jobs_metric_prefix), jobs_columns, bound(recable)},
              {"phy", "Bit error rates, modules and light of NVIDIA's ports", one_sweep,
               std::string(phy_metric_prefix), phy_columns, bound(phy)},
              {"nodes", "Model, firmware, uptime, heat and fans of NVIDIA's nodes", one_sweep,
               std::string(nodes_metric_prefix), nodes_columns, bound(nodes)},
              {"record", "Store a sweep in a history, and judge the change; for a timer",
               record_options(settings) + counters + fabric, std::string(record_prefix),
               fabric_finding_columns, bound(record)},
              {"events", "What happened, and when, according to a history",
               events_options(settings) + settings.fabric.naming_options(), std::string(events_metric_prefix),
               event_columns, bound(events)},
              {"reset", "Clear counters, and print what they held",
               reset_options(settings) + counters + fabric, "ibfabric_reset", reset_columns, bound(reset)},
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
