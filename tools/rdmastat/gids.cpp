#include "source/host/gids.hpp"

#include "rdmastat/commands.hpp"
#include "report/host/gids_report.hpp"

namespace rdmakit::rdmastat {

Command gids_command(Settings& settings) {
  return {"gids",
          "Each port's GID table, and the entry that NCCL would choose",
          reading_options(settings),
          "rdma_gids",
          gid_columns,
          [&](Output& output) {
            const HostSnapshot host = read_selection(settings, {.counters = nullptr, .gids = true});
            output.publish(gids_report(host, own_nccl_settings()));
          }};
}

}  // namespace rdmakit::rdmastat
