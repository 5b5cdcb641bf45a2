#include "rdmastat/host_survey.hpp"

#include <unistd.h>

#include "rules/host/own_findings.hpp"
#include "source/fleet/settings_reader.hpp"

namespace rdmakit::rdmastat {

HostSurvey survey_host(const CheckSettings& settings, const Output& output) {
  const Sysroot sysroot(settings.reading.sysroot);
  const bool is_named = !settings.state_path.empty();
  const std::string path = is_named ? settings.state_path : sysroot.locate(usual_host_state);
  CheckHistory history(path, StateFile::Use::peek, settings.reading.selection, output);
  const bool has_past = history.was_loaded();
  const HostCheck check(settings, has_past ? &history : nullptr, Caller::snapshot, output);

  HostSurvey survey{read_fleet_host(sysroot, check.host(), settings.reading.timeout), check.host()};
  const HostPast past{history.book(), history.now(), history.period()};
  survey.host.findings = own_findings(check.findings(), has_past ? &past : nullptr);
  if (!has_past && (is_named || ::access(path.c_str(), F_OK) == 0 || errno == EACCES))
    survey.host.problems.push_back({fmt::format(
        "cannot read the state {}, so earlier faults are unknown; 'check --state' writes it", path)});
  return survey;
}

}  // namespace rdmakit::rdmastat
