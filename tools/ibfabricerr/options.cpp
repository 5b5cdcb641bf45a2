#include "ibfabricerr/options.hpp"

#include "base/text.hpp"
#include "source/settings/settings_files.hpp"

namespace rdmakit::ibfabricerr {

Option SourceOptions::from_file_option() {
  return text_option(
      "--from-file", "FILE",
      "Read a snapshot, or the output of ibdiagnet, ibnetdiscover, iblinkinfo or ibqueryerrors, "
      "instead of the fabric; - is standard input",
      from_file);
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
      text_option("--at", "TIME",
                  "With --history: the last sweep up to this time, such as 02:13, '2026-01-05 02:13' or 2h "
                  "(default: the latest)",
                  at),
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
      flag_option("--details", "Also read the causes of receive errors and discards", details),
      {"-s,--suppress", "LIST", "Leave out these counters",
       [this](const std::string& list) {
         for (const auto name : split(list, ',')) suppressed.insert(counter_named(name));
       }},
      {"-c,--suppress-common", "", "Leave out PortRcvSwitchRelayErrors",
       [this](const std::string&) { suppressed.insert(PortCounter::rcv_switch_relay_errors); }},
  };
}

Option CounterOptions::threshold_option() {
  return text_option("--threshold-file", "FILE",
                     "Report a counter only above its threshold, given as SymbolErrorCounter=10 or =120/h",
                     threshold_file);
}

Thresholds CounterOptions::load_thresholds() const {
  if (threshold_file.empty()) return {};
  return parse_thresholds(read_text_file(threshold_file));
}

Option CriteriaOptions::expect_option() {
  return {"--expect", "TOPOLOGY",
          "The cabling that there should be: a snapshot, the output of ibdiagnet, ibnetdiscover or "
          "iblinkinfo, or a cable plan in CSV; several plans add up",
          [this](const std::string& path) {
            if (!path.empty()) expect.push_back(path);
          }};
}

Option CriteriaOptions::acknowledged_option() {
  return text_option(
      "--acknowledged", "FILE",
      "Known faults, which are only info until they expire: lines of a hostlist, a date and a reason",
      acknowledged);
}

Options CriteriaOptions::options() {
  return {
      expect_option(),
      paths_option(paths),
      choice_option("--routing", "MODE",
                    "With --paths: adaptive takes all shortest paths (the default), and static only the "
                    "forwarding tables' routes",
                    routing, {{"adaptive", Reach::shortest_paths}, {"static", Reach::static_routes}}),
      flag_option("--routes", "Follow the route between each two adapters, to find loops, holes and detours",
                  routes),
      flag_option("--phy",
                  "Also judge bit error rates, light, heat, fans and firmware, through NVIDIA's vendor class",
                  phy),
      acknowledged_option(),
      counters.threshold_option(),
  };
}

}  // namespace rdmakit::ibfabricerr
