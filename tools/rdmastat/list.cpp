#include "rdmastat/commands.hpp"
#include "report/host/inventory_report.hpp"

namespace rdmakit::rdmastat {

Command list_command() {
  const auto reading = std::make_shared<ReadOptions>();
  return {"list",
          "Adapters and ports: firmware, PCI placement, LIDs and netdevs",
          reading_options(*reading),
          "rdma_list",
          inventory_columns,
          [reading](Output& output) {
            const HostSnapshot host =
                read_selection(*reading, {.inventory = true, .surroundings = true, .counters = nullptr});
            output.publish(inventory_report(host, output.options().table.verbose));
          }};
}

}  // namespace rdmakit::rdmastat
