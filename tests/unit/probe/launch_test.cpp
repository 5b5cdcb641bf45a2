#include "rdmaprobe/launch/launch.hpp"

#include <map>

#include "base/error.hpp"
#include "unit/catch.hpp"

namespace rdmakit::probe {
namespace {

std::string launch_under(const std::map<std::string, std::string>& variables,
                         const LaunchOptions& options = {}) {
  const Launch launch = find_launch(
      options, [&](const char* name) { return variables.contains(name) ? variables.at(name) : ""; }, "own");
  return fmt::format("{} of {} as {} to {}", launch.rank, launch.ranks, launch.name,
                     to_string(launch.leader.at(0)));
}

}  // namespace

TEST_CASE("each launcher tells the rank and the leader") {
  std::map<std::string, std::string> slurm{{"SLURM_JOB_ID", "7"},
                                           {"SLURM_STEP_ID", "2"},
                                           {"SLURM_PROCID", "1"},
                                           {"SLURM_STEP_NUM_TASKS", "2"},
                                           {"SLURM_STEP_NODELIST", "gpu[08-09]"},
                                           {"SLURM_JOB_NODELIST", "gpu[07-09]"},
                                           {"SLURMD_NODENAME", "gpu09"}};
  CHECK(launch_under(slurm) == "1 of 2 as gpu09 to gpu08:20709");
  CHECK(launch_under(slurm, {net::Endpoint{"head", 5}, 3, 4, "other"}) == "3 of 4 as other to head:5");
  slurm.insert({{"OMPI_COMM_WORLD_RANK", "2"}, {"OMPI_COMM_WORLD_SIZE", "3"}});
  CHECK(launch_under(slurm) == "2 of 3 as own to gpu07:20707");
  CHECK(launch_under({{"OMPI_COMM_WORLD_RANK", "2"},
                      {"OMPI_COMM_WORLD_SIZE", "3"},
                      {"OMPI_MCA_orte_hnp_uri", "9.0;tcp://192.0.2.1,192.0.2.9:4000"}}) ==
        "2 of 3 as own to 192.0.2.1:18521");
  CHECK(launch_under({{"JOB_COMPLETION_INDEX", "5"}, {"RDMAPROBE_RANKS", "8"}},
                     {net::Endpoint{"probe-0.probe", 9}}) == "5 of 8 as own to probe-0.probe:9");
}

TEST_CASE("a launch that cannot be understood is refused") {
  CHECK_THROWS_AS(launch_under({}), UsageError);
  CHECK_THROWS_AS(launch_under({{"PMI_RANK", "4"}, {"PMI_SIZE", "4"}}), UsageError);
  CHECK_THROWS_AS(launch_under({{"PMI_RANK", "x"}, {"PMI_SIZE", "4"}}), UsageError);
  CHECK_THROWS_AS(launch_under({{"PMI_RANK", "1"}, {"PMI_SIZE", "4"}}), UsageError);
}

}  // namespace rdmakit::probe
