// A log, and the verdict on it.
#include <cstdint>
#include <cstdlib>

#include "base/hostlist.hpp"
#include "report/triage/story.hpp"
#include "source/logs/log_reader.hpp"
#include "source/logs/log_times.hpp"
#include "source/triage/probe_result.hpp"

using namespace rdmakit;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const InputFile file{"log", std::string(reinterpret_cast<const char*>(data), size)};
  const WallTime now = WallClock::from_time_t(1'767'600'000);
  Incident incident;
  if (size % 2 == 0) incident.span = {now - std::chrono::hours(9), now};
  LogReader reader(incident.span);
  reader.read(file);
  incident.logs = std::move(reader).finish();
  settle_times(incident.logs, incident.span, size % 4 == 0, now);
  try {
    incident.probe = parse_probe_result(file, incident.problems);
  } catch (const UsageError&) {
    // Refusing is fine.
  }
  const TriageFacts facts(incident);
  const TriageVerdict verdict(facts);
  if (!std::ranges::all_of(verdict.drain, is_host_name) || Story(facts, verdict).verdict.empty())
    std::abort();
  return 0;
}
