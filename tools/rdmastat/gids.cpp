#include "source/host/nccl_settings.hpp"

#include "rdmastat/commands.hpp"
#include "report/host/gids_report.hpp"

namespace rdmakit::rdmastat {

Command gids_command() {
  const auto reading = std::make_shared<ReadOptions>();
  return {"gids",
          "Each port's GID table, and the entry that NCCL would choose",
          reading_options(*reading),
          "rdma_gids",
          gid_columns,
          [reading](Output& output) {
            const HostSnapshot host = read_selection(*reading, {.counters = nullptr, .gids = true});
            output.publish(
                gids_report(host, read_nccl_settings(own_variables(), Sysroot(reading->sysroot).open(""))));
          }};
}

}  // namespace rdmakit::rdmastat
