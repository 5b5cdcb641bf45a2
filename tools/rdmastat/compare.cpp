#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "rdmastat/commands.hpp"
#include "rdmastat/host_survey.hpp"
#include "report/fleet/compare_report.hpp"
#include "source/fleet/fleet_reader.hpp"
#include "source/input/cable_plan_csv.hpp"
#include "source/settings/acknowledgements.hpp"

namespace rdmakit::rdmastat {
namespace {

namespace fs = std::filesystem;

struct CompareSettings {
  std::vector<std::string> paths;
  std::vector<std::string> nodes;
  std::vector<std::string> plans;
  std::string acknowledged;
  bool print_hosts = false;
};

bool is_host_tree(const fs::path& path) {
  std::error_code is_none;
  return fs::is_directory(path / "sys", is_none) || fs::exists(path / capture_label_name, is_none);
}

void read_file_or_tree(const fs::path& path, FleetReader& reader, const Output& output) {
  if (path == "-" || !is_host_tree(path)) return reader.read(open_text_file(path, large_file_limit));
  try {
    reader.add(survey_host({.reading = {.sysroot = path}}, output).host, path,
               (path / "").parent_path().filename().string());
  } catch (const Error& error) {
    reader.add_problem(error.what());
  }
}

void read_folder(const fs::path& folder, FleetReader& reader, const Output& output) {
  std::error_code error;
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!entry.path().filename().string().starts_with('.')) paths.push_back(entry.path());
  }
  if (error) throw UsageError("cannot read {}: {}", folder.string(), error.message());
  if (paths.empty()) reader.add_problem(fmt::format("{} is empty", folder.string()));
  std::ranges::sort(paths, natural_less);
  for (const std::string& path : paths) {
    try {
      if (!fs::is_regular_file(path, error) && !is_host_tree(path))
        throw UnreadableInput("{} is neither a file nor a capture", path);
      read_file_or_tree(path, reader, output);
    } catch (const UnreadableInput& cause) {
      reader.add_problem(cause.what());
    }
  }
}

Fleet read_fleet(const CompareSettings& settings, const Output& output) {
  if (settings.paths.empty() && ::isatty(STDIN_FILENO) != 0)
    throw UsageError("compare needs snapshots, as in: clush -a rdmastat snapshot | rdmastat compare");
  FleetReader reader;
  for (const std::string& path : settings.paths.empty() ? std::vector<std::string>{"-"} : settings.paths) {
    (is_folder(path) && !is_host_tree(path) ? read_folder : read_file_or_tree)(path, reader, output);
  }
  return std::move(reader).finish(settings.nodes);
}

void compare(const CompareSettings& settings, Output& output) {
  if (settings.print_hosts) output.refuse_formats("--print-hosts");
  const Warn warn = output.warner();
  const std::vector<Acknowledgement> known = load_acknowledgements(settings.acknowledged, warn);
  CablePlan plan;
  for (const std::string& path : settings.plans) {
    const InputFile file = read_text_file(path, data_file_limit);
    if (!is_cable_plan(file.text))
      throw UsageError("{} is no cable plan; it needs columns such as From, From Port, To and To Port",
                       file.name);
    read_cable_plan(file, plan, warn);
  }
  const Fleet fleet = read_fleet(settings, output);
  const FleetVerdict verdict(fleet, plan.files.empty() ? nullptr : &plan, known, warn);
  Report report = settings.print_hosts ? odd_hosts_report(verdict)
                                       : compare_report(verdict, output.options().table.verbose);
  // The topology is right whatever the hosts' settings are.
  if (output.options().format == Format::slurm) report.failed_check = false;
  output.publish(report);
}

}  // namespace

Command compare_command() {
  const auto settings = std::make_shared<CompareSettings>();
  return {"compare",
          "Find the hosts that differ from their kind; exits 1 if that breaks jobs",
          {arguments("FILE", "Snapshots, captures, or directories of them (default: standard input)",
                     settings->paths),
           hosts_option("The hosts that should have answered, such as gpu[001-512]", settings->nodes),
           {"--expect", "FILE", "Compare what LLDP shows with this cable plan; may be repeated",
            [&plans = settings->plans](const std::string& path) { plans.push_back(path); }},
           text_option("--acknowledged", "FILE",
                       "Make info of known faults: lines of hosts, an expiry and a reason",
                       settings->acknowledged),
           flag_option("--print-hosts", "Print only the hostlist of the hosts that should take no job",
                       settings->print_hosts)},
          fleet_prefix,
          fleet_finding_columns,
          [settings](Output& output) { compare(*settings, output); },
          {{"slurm", Format::slurm}, {"html", Format::html}}};
}

}  // namespace rdmakit::rdmastat
