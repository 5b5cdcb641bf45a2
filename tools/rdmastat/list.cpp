#include "rdmastat/commands.hpp"
#include "report/host/inventory_report.hpp"

namespace rdmakit::rdmastat {

Command list_command(Settings& settings) {
  return {"list",
          "Adapters and ports: firmware, PCI placement, LIDs and netdevs",
          reading_options(settings),
          "rdma_list",
          inventory_columns,
          [&](Output& output) {
            const HostSnapshot host =
                read_selection(settings, {.inventory = true, .surroundings = true, .counters = nullptr});
            output.publish(inventory_report(host, output.options().table.verbose));
          }};
}

}  // namespace rdmakit::rdmastat
