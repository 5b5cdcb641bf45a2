#include "rdmaprobe/launch/launch.hpp"

#include <netdb.h>

#include <array>
#include <memory>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "rdmaprobe/launch/pmi.hpp"
#include "rdmaprobe/wire/messages.hpp"

namespace rdmakit::probe {
namespace {

struct Launcher {
  const char* rank;
  const char* ranks;
};

/// mpirun comes first, since inside an allocation Slurm's variables are those of its daemons.
constexpr std::array<Launcher, 4> launchers{{
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    {"JOB_COMPLETION_INDEX", "RDMAPROBE_RANKS"},
}};

std::optional<uint32_t> number_in(const Variables& variable, const char* name) {
  const std::string text = variable(name);
  const auto number = parse_integer<uint32_t>(text);
  if (!number && !text.empty()) throw UsageError("{} is {}, which is no number", name, excerpt(text));
  return number;
}

void find_rank(const LaunchOptions& options, const Variables& variable, Launch& launch) {
  auto rank = options.rank;
  auto ranks = options.ranks;
  for (const Launcher& each : launchers) {
    if (variable(each.rank).empty()) continue;
    if (!rank) rank = number_in(variable, each.rank);
    if (!ranks) ranks = number_in(variable, each.ranks);
    break;
  }
  if (!ranks && !variable("SLURM_STEP_NODELIST").empty()) ranks = number_in(variable, "SLURM_NTASKS");
  if (!ranks)
    throw UsageError("start it on each host with srun or mpirun, or give --leader, --rank and --ranks");
  if (!rank && ranks > 1U) throw UsageError("--ranks needs --rank");
  launch.rank = rank.value_or(0);
  launch.ranks = *ranks;
  if (launch.rank >= launch.ranks)
    throw UsageError("there is no rank {} among {}; they count from 0", launch.rank, launch.ranks);
  if (launch.ranks > most_ranks)
    throw UsageError("there are more ranks than the limit of {}", with_commas(most_ranks));
}

/// Two steps may have their leaders on one node. The range is below that of outgoing connections.
uint16_t port_of_slurm_step(const Variables& variable, bool is_own_step) {
  constexpr uint64_t first = 20'000;
  constexpr uint64_t count = 10'000;
  constexpr uint64_t steps_apart = 101;
  const uint64_t step = is_own_step ? parse_integer(variable("SLURM_STEP_ID")).value_or(0) : 0;
  return static_cast<uint16_t>(
      first + (parse_integer(variable("SLURM_JOB_ID")).value_or(0) * steps_apart + step) % count);
}

/// An Indexed Job's pods are JOB-INDEX, and the kubelet puts each one's full name into its /etc/hosts.
std::vector<std::string> first_pod_of_job(const std::string& host_name, uint32_t rank) {
  const std::string suffix = fmt::format("-{}", rank);
  const addrinfo hints{.ai_flags = AI_CANONNAME};
  addrinfo* found = nullptr;
  if (!host_name.ends_with(suffix) || ::getaddrinfo(host_name.c_str(), nullptr, &hints, &found) != 0)
    return {};
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
  const std::string_view full = found->ai_canonname != nullptr ? found->ai_canonname : "";
  if (!full.starts_with(host_name + ".")) return {};
  return {fmt::format("{}-0{}", host_name.substr(0, host_name.size() - suffix.size()),
                      full.substr(host_name.size()))};
}

/// Rank 0 is usually where mpirun is: "1234.0;tcp://192.0.2.1,198.51.100.1:40000".
std::vector<std::string> hosts_of_mpirun(std::string_view uri) {
  constexpr std::string_view scheme = "tcp://";
  if (uri.find(scheme) == std::string_view::npos) return {};
  uri.remove_prefix(uri.find(scheme) + scheme.size());
  const auto addresses = split(uri.substr(0, uri.find(':')), ',');
  return {addresses.begin(), addresses.end()};
}

void find_leader(const Variables& variable, const std::string& host_name, bool is_own_step, Launch& launch) {
  std::vector<std::string> hosts;
  const std::string nodes = variable(is_own_step ? "SLURM_STEP_NODELIST" : "SLURM_JOB_NODELIST");
  const auto pmi_fd = parse_integer<int>(variable("PMI_FD"));
  if (!is_own_step && pmi_fd) {
    hosts = {share_over_pmi(*pmi_fd, launch.rank, host_name)};
  } else if (!nodes.empty()) {
    // A node's name need not be known to DNS, but a batch script runs srun on the first node.
    hosts = {expand_hostlist(nodes).front(), variable("SLURM_LAUNCH_NODE_IPADDR")};
  } else if (!variable("JOB_COMPLETION_INDEX").empty()) {
    hosts = first_pod_of_job(host_name, launch.rank);
  } else {
    hosts = hosts_of_mpirun(variable("OMPI_MCA_orte_hnp_uri"));
  }
  std::erase(hosts, "");
  if (hosts.empty()) throw UsageError("the launcher does not tell where rank 0 runs; give --leader");
  for (const std::string& host : hosts)
    launch.leader.push_back({host, nodes.empty() ? usual_port : port_of_slurm_step(variable, is_own_step)});
}

}  // namespace

Launch find_launch(const LaunchOptions& options, const Variables& variable, const std::string& host_name) {
  Launch launch;
  find_rank(options, variable, launch);
  // mpirun may pass on the variables of a step that only started its daemons.
  const bool is_own_step =
      variable("OMPI_COMM_WORLD_RANK").empty() && !variable("SLURM_STEP_NODELIST").empty() &&
      number_in(variable, "SLURM_PROCID") == launch.rank && variable("MPI_LOCALRANKID").empty();
  launch.name = !options.name.empty()                                 ? options.name
                : is_own_step && !variable("SLURMD_NODENAME").empty() ? variable("SLURMD_NODENAME")
                                                                      : host_name;
  if (!is_host_name(without_domain(launch.name)))
    throw UsageError("{} is no host's name; give --name", excerpt(launch.name));
  if (is_own_step) launch.host_of_rank = expand_hostlist(variable("SLURM_STEP_NODELIST"));
  if (launch.host_of_rank.size() != launch.ranks) launch.host_of_rank.clear();
  if (options.leader) {
    launch.leader = {*options.leader};
  } else if (launch.ranks > 1) {
    find_leader(variable, host_name, is_own_step, launch);
  }
  return launch;
}

}  // namespace rdmakit::probe
