#include "report/fabric/common.hpp"

#include "analysis/plan/planned_cabling.hpp"
#include "base/text.hpp"
#include "model/fabric/naming.hpp"
#include "model/fabric/port_names.hpp"

namespace rdmakit {
namespace {

Problem problem_of_gap(const Sweep& sweep, const Gap& gap) {
  Problem problem{gap_sentence(sweep, gap), {{"kind", to_string(gap.kind)}}};
  const PortRef port = sweep.port_of(gap);
  const NamedValues place{{"guid", guid_text(gap.guid)},
                          {"port", gap.port},
                          {"label", port ? port->label : ""},
                          {"name", gap.name},
                          {"lid", gap.lid},
                          {"route", gap.route},
                          {"attribute", gap.attribute},
                          {"reason", gap.reason}};
  for (const NamedValue& field : place) {
    if (!field.second.text().empty()) problem.where.push_back(field);
  }
  return problem;
}

}  // namespace

void describe_source(Report& report, const Sweep& sweep) {
  report.host = sweep.host;
  report.time = sweep.time;
  size_t unidentified = 0;
  for (const Gap& gap : sweep.gaps) {
    if (!gap.elsewhere) report.problems.push_back(problem_of_gap(sweep, gap));
    if (gap.elsewhere && gap.kind == GapKind::silent_neighbor) ++unidentified;
  }
  if (sweep.cabling_is_cached)
    report.notes.emplace_back("far ends are as the cache has them: a cable that was moved since is not seen");
  if (unidentified > 0) {
    report.notes.push_back(fmt::format(
        "outside the selection, nothing answers beyond {}; another adapter of a selected host could be there",
        counted(unidentified, "port")));
  }
}

void describe_check(Report& report, const FabricEvidence& evidence) {
  describe_source(report, evidence.sweep);
  std::ranges::copy(evidence.problems, std::back_inserter(report.problems));
  if (evidence.plan) std::ranges::copy(evidence.plan->problems, std::back_inserter(report.problems));
}

Labels port_key_labels(PortRef port) {
  return {{"guid", guid_text(port.node()->guid)},
          {"port", port->number},
          {"subnet", text_or_absent(port->subnet)}};
}

void note_missing_readings(Report& report, const Sweep& sweep, size_t count, std::string_view noun) {
  if (count == 0 || !report.problems.empty()) return;
  const std::string_view cause = !sweep.host ? "only NVIDIA's nodes with recent firmware offer them"
                                 : sweep.physical
                                     ? "none were saved"
                                     : "only snapshots, histories and ibdiagnet's folder can hold them";
  report.notes.push_back(fmt::format("no readings for {}; {}", counted(count, noun), cause));
}

Field<NodeRef> node_text_field() {
  return {{"node", Cell::elastic, In::table, "The node's name, or the GUID of a switch that has none"},
          [](NodeRef node) {
            return is_nameless_switch(node) && !is_stand_in(node->guid) ? guid_text(node->guid)
                                                                        : short_name_of(*node);
          }};
}

Value bytes_per_second_value(const std::optional<LinkRate>& rate) {
  return rate ? Value(rate->gbps() * 1e9 / 8) : Value();
}

}  // namespace rdmakit
