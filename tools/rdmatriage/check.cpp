#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "cli/typed_values.hpp"
#include "model/timeline.hpp"
#include "rdmatriage/commands.hpp"
#include "report/triage/triage_report.hpp"
#include "source/fleet/fleet_reader.hpp"
#include "source/logs/log_reader.hpp"
#include "source/logs/log_times.hpp"
#include "source/triage/fabric_past.hpp"
#include "source/triage/probe_result.hpp"
#include "source/triage/slurm.hpp"
#include "store/history/timers_history.hpp"

namespace rdmakit::rdmatriage {
namespace {

struct TriageSettings {
  WallTime now = WallClock::now();
  std::vector<std::string> logs;
  std::string job;
  std::vector<std::string> nodes;
  std::optional<WallTime> since;
  std::optional<WallTime> until;
  std::string history;
  std::string hosts;
  std::string probe;
  bool print_hosts = false;

  bool names_other_evidence() const {
    return !job.empty() || !nodes.empty() || since || until || !history.empty() || !hosts.empty() ||
           !probe.empty();
  }
};

std::optional<TimeSpan> span_of(const TriageSettings& settings, const std::optional<Job>& job) {
  if (!job && !settings.since && !settings.until) return std::nullopt;
  const Job known = job.value_or(Job());
  const WallTime until = settings.until.value_or(known.end.value_or(settings.now));
  const WallTime from = settings.since.value_or(known.start.value_or(until - std::chrono::days(1)));
  if (from > until)
    throw UsageError("--since {} is after the end, {}", to_local_text(from), to_local_text(until));
  return TimeSpan{from, until};
}

/// Whoever owns the job chose these paths, so a pipe or a device is not read.
std::vector<std::string> logs_of(const Job& job, Problems& problems) {
  std::vector<std::string> files = output_files_of(job);
  if (files.empty())
    problems.push_back(
        {fmt::format("Slurm does not know the log of job {}; give its path as an argument", job.id)});
  std::erase_if(files, [&](const std::string& path) {
    std::error_code error;
    if (std::filesystem::is_regular_file(path, error)) return false;
    problems.push_back({fmt::format("cannot read {}: {}; give the log's path as an argument", path,
                                    error ? error.message() : "it is no file"),
                        {{"file", path}}});
    return true;
  });
  return files;
}

void read_logs(const TriageSettings& settings, Incident& incident) {
  std::vector<std::string> paths = settings.logs;
  if (paths.empty() && incident.job) paths = logs_of(*incident.job, incident.problems);
  if (paths.empty() && !settings.names_other_evidence()) {
    if (::isatty(STDIN_FILENO) != 0) throw UsageError("give --job, a log, or --nodes and --since");
    paths = {"-"};
  }
  LogReader reader(incident.span);
  for (const std::string& path : paths) reader.read_path(path);
  incident.logs = std::move(reader).finish();
  if (incident.logs.files.empty() && !settings.names_other_evidence())
    throw UsageError("{}", incident.logs.problems.at(0).error);
  settle_times(incident.logs, incident.span, incident.job && incident.job->end && !settings.until,
               settings.now);
}

FabricPast read_history(const std::string& path, Incident& incident, WallTime now) {
  // Without a span, the log's zone is not known.
  constexpr std::chrono::hours zones_apart{15};
  constexpr std::chrono::minutes before_the_cause{3};
  std::optional<WallTime> failure;
  for (const Clue& clue : incident.logs.clues) {
    if (clue.time && is_job_failure(clue.sign)) failure = std::min(failure.value_or(*clue.time), *clue.time);
  }
  const WallTime time = failure.value_or(incident.span ? incident.span->until : now);
  incident.local_offset = local_offset_at(time);
  const TimeSpan span = incident.span.value_or(TimeSpan{time - zones_apart, time + zones_apart});
  FabricPast past = read_fabric_past(path, span, time - before_the_cause, incident.problems);
  // Whoever gives no log and no time asks about the present.
  const bool asks_about_now = !incident.span && incident.logs.files.empty();
  if (const auto staleness = asks_about_now ? staleness_of(path, past.recorded.until, now) : std::nullopt)
    incident.problems.push_back({*staleness});
  return past;
}

Incident read_incident(const TriageSettings& settings) {
  Incident incident{.nodes = settings.nodes, .fleet_path = settings.hosts};
  if (!settings.job.empty()) incident.job = find_job(settings.job);
  if (incident.job && incident.nodes.empty()) incident.nodes = expand_hostlist(incident.job->nodes);
  incident.span = span_of(settings, incident.job);
  read_logs(settings, incident);
  const auto attempt = [&](const auto& read) {
    try {
      read();
    } catch (const Error& error) {
      incident.problems.push_back({error.what()});
    }
  };
  const std::string history = settings.history.empty() ? timers_history() : settings.history;
  attempt([&] {
    if (settings.history.empty() && ::access(history.c_str(), F_OK) != 0 && errno == ENOENT) return;
    incident.fabric = read_history(history, incident, settings.now);
    incident.fabric->was_named = !settings.history.empty();
  });
  attempt([&] {
    if (settings.hosts.empty()) return;
    FleetReader reader;
    reader.read(open_text_file(settings.hosts, large_file_limit));
    incident.fleet = std::move(reader).finish(incident.nodes);
    std::ranges::copy(incident.fleet->problems, std::back_inserter(incident.problems));
  });
  attempt([&] {
    if (!settings.probe.empty())
      incident.probe = parse_probe_result(read_text_file(settings.probe, data_file_limit), incident.problems);
  });
  return incident;
}

void triage(const TriageSettings& settings, Output& output) {
  if (settings.print_hosts) output.refuse_formats("--print-hosts");
  const Incident incident = read_incident(settings);
  const TriageFacts facts(incident);
  const TriageVerdict verdict(facts);
  output.publish(settings.print_hosts ? drain_report(facts, verdict)
                                      : triage_report(facts, verdict, output.options().table.verbose));
}

}  // namespace

Command check_command() {
  const auto settings = std::make_shared<TriageSettings>();
  TriageSettings* own = settings.get();
  return {"check",
          "Find the cause, and the hosts to drain; exits 1 for the network, a host or a setting",
          {arguments("LOG",
                     "Files or folders of logs, which may be gzipped (default: the job's, or standard input)",
                     own->logs),
           text_option("--job", "ID", "Ask Slurm for this job's nodes, times and log", own->job),
           hosts_option("The job's hosts (default: those in the logs)", own->nodes),
           {"--since", "TIME", "When the job began, such as 02:13, '2026-01-05 02:13' or 2h",
            [own](const std::string& text) { own->since = parse_typed_time(text, own->now).first; }},
           {"--until", "TIME", "When it ended",
            [own](const std::string& text) { own->until = parse_typed_time(text, own->now).last; }},
           text_option("--history", "FILE", "The fabric's history (default: the timer's, if there is one)",
                       own->history),
           text_option("--hosts", "FILE", "The output of rdmastat snapshot from the job's hosts", own->hosts),
           text_option("--probe", "FILE", "The output of rdmaprobe --json", own->probe),
           flag_option("--print-hosts", "Print only the hostlist of the hosts to drain", own->print_hosts)},
          triage_prefix,
          triage_columns,
          [settings](Output& output) { triage(*settings, output); },
          {{"html", Format::html}}};
}

}  // namespace rdmakit::rdmatriage
