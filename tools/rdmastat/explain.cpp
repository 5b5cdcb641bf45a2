#include "cli/host_options.hpp"
#include "rdmastat/commands.hpp"
#include "report/host/catalogue_report.hpp"

namespace rdmakit::rdmastat {

Command explain_command(Settings& settings) {
  // It reads no host, but takes --sysroot so that one alias or wrapper serves every command.
  return {"explain",
          "What a counter means, why it rises and what to try",
          {argument("COUNTER", "A name from sysfs, perfquery or the metrics, or a glob", settings.query),
           sysroot_option(settings.sysroot)},
          "rdma_explain",
          catalogue_columns,
          [&](Output& output) {
            const std::vector<CatalogueEntry> entries = search_catalogue(settings.query);
            output.publish(catalogue_report(entries));
          }};
}

}  // namespace rdmakit::rdmastat
