#include <algorithm>
#include <memory>

#include "rdmastat/commands.hpp"
#include "rdmastat/host_survey.hpp"
#include "source/fleet/lldp.hpp"
#include "store/fleet/host_snapshot.hpp"

namespace rdmakit::rdmastat {
namespace {

/// The rest of the snapshot is still worth having if lldpd is not running.
void add_neighbours(const std::string& path, FleetHost& host) try {
  for (const Neighbour& neighbour : parse_lldp_neighbours(read_text_file(path))) {
    for (FleetPort& port : host.ports) {
      if (std::ranges::count(port.links, neighbour.netdev) > 0) port.neighbours.push_back(neighbour);
    }
  }
} catch (const UsageError& error) {
  host.problems.push_back({error.what()});
}

void snapshot(const CheckSettings& settings, const std::string& lldp_path, Output& output) {
  HostSurvey survey = survey_host(settings, output);
  if (!lldp_path.empty()) add_neighbours(lldp_path, survey.host);
  output.publish({.json = [&](JsonWriter& json) { write_host_snapshot(json, survey.host, survey.reading); },
                  .problems = survey.host.problems,
                  .host = survey.host.name,
                  .time = survey.host.time});
}

}  // namespace

Command snapshot_command() {
  const auto settings = std::make_shared<CheckSettings>();
  const auto lldp_path = std::make_shared<std::string>();
  return {
      .name = "snapshot",
      .summary = "This host's settings, counters and faults as one line of JSON, for compare",
      .options =
          Options{text_option(
                      "--lldp", "FILE",
                      "Add each port's switch from this output of 'lldpctl -f json0'; - is standard input",
                      *lldp_path),
                  text_option(
                      "--state", "FILE",
                      fmt::format(
                          "Take faults from this file of gate or check, without changing it (default /{})",
                          usual_host_state),
                      settings->state_path)} +
          check_options(*settings),
      .run = [settings, lldp_path](Output& output) { snapshot(*settings, *lldp_path, output); },
      .prints_only_json = true};
}

}  // namespace rdmakit::rdmastat
