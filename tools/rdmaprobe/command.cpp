#include "rdmaprobe/command.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <cerrno>
#include <csignal>
#include <memory>

#include "analysis/probe/schedule.hpp"
#include "base/environment.hpp"
#include "rdmaprobe/launch/secret.hpp"
#include "rdmaprobe/leader/passes.hpp"
#include "rdmaprobe/rank/follower.hpp"
#include "report/findings.hpp"
#include "report/probe/probe_report.hpp"
#include "rules/probe/check.hpp"

namespace rdmakit::probe {
namespace {

struct ProbeSettings {
  LaunchOptions launch;
  PortSelection selection;
  std::string token_file;
  Seconds duration = ProbeLimits::first_pass;
  Seconds patience{30};
  bool load = false;
};

/// The leader has a socket for each rank, and a rank one for each flow that it traces.
void allow_many_sockets() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

/// A host's own name often leads to its loopback, and a pod's may not be known yet. So only an address is
/// taken at its word.
net::Listener listen_for_ranks(const ProbeSettings& settings, const Launch& launch) {
  const net::Endpoint& endpoint = launch.leader[0];
  const bool is_address = endpoint.host.find_first_not_of("0123456789.") == std::string::npos ||
                          endpoint.host.find(':') != std::string::npos;
  if (settings.launch.leader && (is_address || endpoint.host == "localhost")) return net::Listener(endpoint);
  try {
    return net::Listener({"::", endpoint.port});
  } catch (const Failure&) {
    return net::Listener({"0.0.0.0", endpoint.port});
  }
}

/// Rank 0's adapters are served by a process of their own, so that the report does not depend on them.
/// Returns the leader's end of the connection to it.
net::Socket start_own_rank(const ProbeSettings& settings, const Launch& launch, const Key& key) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Failure("cannot make a socket: {}", errno_text(errno));
  Fd leaders(ends[0]);
  Fd own(ends[1]);
  const pid_t child = ::fork();
  if (child < 0) throw Failure("cannot start a process: {}", errno_text(errno));
  if (child > 0) return {std::move(leaders), {"this host"}};
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::close(leaders.release());
  ::close(STDOUT_FILENO);
  try {
    follow_leader(launch, settings.selection, key,
                  [&] { return net::Socket(std::move(own), {"this host"}); });
  } catch (const std::exception& error) {
    print_message("rdmaprobe", error.what());
  }
  ::_exit(0);
}

void lead(const ProbeSettings& settings, const Launch& launch, const Key& key, Output& output) {
  net::Socket own = start_own_rank(settings, launch, key);
  std::optional<net::Listener> listener;
  if (launch.ranks > 1) listener = listen_for_ranks(settings, launch);
  Crew crew(launch, key, std::move(own), listener ? &*listener : nullptr, settings.patience, output.warner());
  listener.reset();

  ProbeRun run;
  const Roster roster(crew, run);
  probe_flows(
      crew, roster,
      settings.load ? std::min<Seconds>(settings.duration, ProbeLimits::first_pass) : settings.duration, run);
  if (settings.load) load_adapters(crew, roster, settings.duration, run);
  run.absent = crew.absent();
  const ProbeFacts facts(run);
  const Findings findings = check_probe(facts);
  crew.dismiss();
  output.publish(probe_report(facts, findings, output.options().table.verbose));
}

void probe(const ProbeSettings& settings, Output& output) {
  const Variables variable = [](const char* name) { return environment_variable(name); };
  const Launch launch = find_launch(settings.launch, variable, this_host());
  // One rank alone listens nowhere.
  const Key key = launch.ranks > 1 ? find_run_key(settings.token_file, variable)
                                   : key_of_secret(std::to_string(random_number()));
  allow_many_sockets();
  if (launch.rank == 0) return lead(settings, launch, key, output);
  follow_leader(launch, settings.selection, key, [&] { return reach_leader(launch, settings.patience); });
}

}  // namespace

Command probe_command() {
  constexpr double one_hour = 3600;
  const auto settings = std::make_shared<ProbeSettings>();
  LaunchOptions& launch = settings->launch;
  return {
      "run",
      "Probe from every rank; rank 0 reports, and exits 1 if something is wrong",
      {flag_option("--load", "Also write at full rate on all rails, to find slow adapters and weak cables",
                   settings->load),
       seconds_option("--duration",
                      fmt::format("How long to probe, or with --load to write (default {})",
                                  ProbeLimits::first_pass.count()),
                      settings->duration, 0.1, one_hour),
       list_option("-d,--device", "DEV[/PORT]",
                   "Only these devices or ports; takes a list and globs (default: all data ports)",
                   settings->selection.include),
       rare(Option{
           "--leader", "HOST:PORT",
           fmt::format("Where rank 0 listens, if the launcher does not tell (default port {})", usual_port),
           [&launch](const std::string& text) { launch.leader = net::parse_endpoint(text, usual_port); }}),
       rare(integer_option("--rank", "N", "This process's rank, from 0, if the launcher does not tell",
                           launch.rank)),
       rare(
           integer_option("--ranks", "N", "How many ranks there are, likewise", launch.ranks, 1, most_ranks)),
       rare(text_option("--name", "NAME", "This rank's host in the report (default: its name)", launch.name)),
       text_option("--token-file", "FILE",
                   "The run's secret (default: RDMAPROBE_TOKEN, or under Slurm ~/.rdmaprobe-token)",
                   settings->token_file),
       rare(seconds_option("--wait", "How long to wait for the leader, or for the next rank (default 30)",
                           settings->patience, 0.1, one_hour))},
      probe_prefix,
      finding_columns,
      [settings](Output& output) { probe(*settings, output); },
      {{"html", Format::html}}};
}

}  // namespace rdmakit::probe
