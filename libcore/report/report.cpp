#include "report/report.hpp"

namespace rdmakit {

void write_json(Sink& sink, const Report& report, const Origin& here_and_now) {
  JsonWriter json(sink);
  json.object([&] {
    json.member("schema", json_schema);
    json.member("host", report.host.value_or(here_and_now.host));
    json.member("time", to_rfc3339(report.time.value_or(here_and_now.time)));
    json.member("complete", report.problems.empty());
    json.key("problems").objects(report.problems, [&](const Problem& problem) {
      json.member("error", problem.error);
      json.members(problem.where);
    });
    if (report.json) report.json(json);
  });
  sink.write('\n');
}

}  // namespace rdmakit
