#include "ibfabricerr/options.hpp"

#include "base/text.hpp"
#include "rules/fabric/suspects.hpp"
#include "source/settings/settings_files.hpp"

namespace rdmakit::ibfabricerr {

Option repeated_option(std::string names, std::string value_name, std::string help,
                       std::vector<std::string>& target) {
  return {std::move(names), std::move(value_name), std::move(help), [&target](const std::string& text) {
            if (!text.empty()) target.push_back(text);
          }};
}

Option SourceOptions::since_option() {
  return repeated_option(
      "--since", "SNAPSHOT",
      "Judge the change since this output of sweep --json, ibdiagnet or ibqueryerrors; with "
      "--history, since this time",
      since);
}

Option SourceOptions::from_file_option() {
  return repeated_option(
      "--from-file", "FILE",
      "Read a snapshot, or the output of ibdiagnet, ibnetdiscover, iblinkinfo or ibqueryerrors, "
      "instead of the fabric; give one for each subnet, or - for standard input",
      from_files);
}

Option SourceOptions::interval_option() {
  return seconds_option("-i,--interval",
                        "Sweep twice, this far apart, such as 10 or 2m, and judge the change", interval, 0.01,
                        86400);
}

Options SourceOptions::history_options() {
  return {
      text_option("--history", "FILE", "Read the sweeps that record has stored, instead of the fabric",
                  history),
      rare(text_option(
          "--at", "TIME",
          "With --history: the last sweep up to this time, such as 02:13, '2026-01-05 02:13' or 2h "
          "(default: the latest)",
          at)),
  };
}

Option SourceOptions::timers_history_option() {
  return text_option("--history", "FILE",
                     fmt::format("The file that record writes (default {})", usual_history), history);
}

Option paths_option(bool& paths) {
  return flag_option("--paths", "With --nodes: also the cables between switches that these hosts can use",
                     paths);
}

Options CounterOptions::options() {
  return {
      rare(flag_option("--details", "Also read the causes of receive errors and discards", details)),
      rare(Option{"-s,--suppress", "LIST", "Leave out these counters",
                  [this](const std::string& list) {
                    for (const auto name : split(list, ',')) suppressed.insert(counter_named(name));
                  }}),
      rare(Option{"-c,--suppress-common", "", "Leave out PortRcvSwitchRelayErrors",
                  [this](const std::string&) { suppressed.insert(PortCounter::rcv_switch_relay_errors); }}),
  };
}

Option CounterOptions::threshold_option() {
  return rare(text_option(
      "--threshold-file", "FILE",
      "Report a counter only above its threshold, given as SymbolErrorCounter=10 or =120/h", threshold_file));
}

Thresholds CounterOptions::load_thresholds() const {
  if (threshold_file.empty()) return {};
  return parse_thresholds(read_text_file(threshold_file));
}

Options PhyOptions::options() {
  return {flag_option("--phy",
                      "Beside NVIDIA's bit error rates, read every module, and heat, fans and firmware", all),
          none_option()};
}

Option PhyOptions::none_option() {
  return rare(flag_option("--no-phy",
                          "Do not read the bit error rates either, and send none of NVIDIA's queries", none));
}

void PhyOptions::apply_to(ReadPlan& plan, bool is_live) const {
  if (all && none) throw UsageError("give only one of --phy and --no-phy");
  if (none) return;
  // What is saved costs the fabric nothing.
  if (all || !is_live) {
    plan.vendor = VendorData::nodes_and_ports;
  } else {
    plan.survey = {Suspects()};
  }
}

Option CriteriaOptions::expect_option() {
  return repeated_option(
      "--expect", "TOPOLOGY",
      "The cabling that there should be: a snapshot, the output of ibdiagnet, ibnetdiscover or "
      "iblinkinfo, or a cable plan in CSV; several plans or subnets add up",
      expect);
}

Option CriteriaOptions::acknowledged_option() {
  return text_option(
      "--acknowledged", "FILE",
      "Known faults, which are only info until they expire: lines of a hostlist, a date and a reason",
      acknowledged);
}

Options CriteriaOptions::options() {
  constexpr unsigned most_links_of_a_host = 1024;
  return Options{
             expect_option(),
             integer_option("--expect-ports", "N", "Each host must have this many active links",
                            each_host.ports, 1, most_links_of_a_host),
             real_option("--expect-rate", "GBPS", "Each link of a host must have this rate", each_host.gbps,
                         1, fastest_gbps),
             paths_option(paths),
             rare(choice_option(
                 "--routing", "MODE",
                 "With --paths: adaptive takes all shortest paths (the default), and static only the "
                 "forwarding tables' routes",
                 routing, {{"adaptive", Reach::shortest_paths}, {"static", Reach::static_routes}})),
             flag_option("--routes",
                         "Follow the route between each two adapters, to find loops, holes and detours",
                         routes),
             acknowledged_option(),
             counters.threshold_option(),
         } +
         physical.options();
}

}  // namespace rdmakit::ibfabricerr
