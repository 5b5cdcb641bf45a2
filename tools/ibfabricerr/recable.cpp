#include <memory>

#include "ibfabricerr/commands.hpp"
#include "ibfabricerr/take_readings.hpp"
#include "report/fabric/recable_report.hpp"

namespace rdmakit::ibfabricerr {
namespace {

struct RecableSettings {
  SourceOptions source;
  CriteriaOptions criteria;
};

void recable(const RecableSettings& settings, Output& output) {
  if (settings.criteria.expect.empty())
    throw UsageError("recable needs --expect, with a cable plan or a saved fabric");
  const Criteria criteria(settings.criteria, settings.source.fabric, settings.source.is_live(), output);
  // Directed routes alone need no subnet manager.
  const Readings readings{
      .sweep =
          read_one_sweep(settings.source, {Data::cabling, criteria.plan.ports, criteria.plan.names}, output)};
  output.publish(recable_report(
      find_fabric_faults(criteria.evidence_from(readings), criteria.known_faults, criteria.warn)));
}

}  // namespace

Command recable_command() {
  const auto settings = std::make_shared<RecableSettings>();
  return {"recable",
          "A technician's list of the cables to move, swap or connect",
          Options{settings->criteria.expect_option(), settings->criteria.acknowledged_option()} +
              settings->source.one_sweep_options(),
          std::string(recable_metric_prefix),
          recable_columns,
          [settings](Output& output) { recable(*settings, output); }};
}

}  // namespace rdmakit::ibfabricerr
