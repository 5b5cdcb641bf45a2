#include <random>

#include "format/table_writer.hpp"
#include "report/report.hpp"
#include "store/json_input.hpp"
#include "unit/catch.hpp"

using namespace rdmakit;

namespace {

struct Animal {
  std::string name;
  std::optional<uint64_t> bytes;
};

Table animals() {
  return make_table<Animal>({{{"name", Cell::elastic}, [](const Animal& a) { return a.name; }},
                             {{"bytes", Cell::bytes}, [](const Animal& a) { return a.bytes; }},
                             {{"extra", Cell::number, In::request}, [](const Animal&) { return 7; }}},
                            {{"=cmd(\"x\",1) and more", 1500}, {"b10", std::nullopt}, {"b9", ~uint64_t{0}}});
}

std::string as_table(const TableOptions& options, PageStyle style = {}) {
  Sink sink;
  Page page(sink, style);
  TableWriter().write(page, animals(), options);
  return sink.contents();
}

}  // namespace

TEST_CASE("tables align, choose and sort columns") {
  CHECK(as_table({.columns = "BYTES,extra", .sort = "-bytes"}) ==
        "  BYTES  EXTRA\n"
        "18.4 EB      7\n"
        "1.50 kB      7\n"
        "      -      7\n");
  CHECK(as_table({.columns = "name", .sort = "name", .headings = false}) ==
        "=cmd(\"x\",1) and more\nb9\nb10\n");
  CHECK_THAT(as_table({.columns = "+extra"}), Says("BYTES  EXTRA"));
  CHECK_THAT(as_table({}, {.terminal_width = 20}), Says("=cmd(\"x\",1~  1.50 kB\n"));
  CHECK_THROWS_WITH(as_table({.columns = "bytse"}), Says("did you mean 'bytes'"));
}

TEST_CASE("CSV keeps numbers exact and names inert") {
  Sink sink;
  write_csv(sink, animals(), {});
  CHECK(sink.contents() ==
        "name,bytes\n\"'=cmd(\"\"x\"\",1) and more\",1500\nb10,\nb9,18446744073709551615\n");
}

TEST_CASE("any bytes become valid JSON, and ASCII comes back unchanged") {
  std::mt19937 random(2);
  for (unsigned round = 0; round < 2000; ++round) {
    const bool ascii = round % 2 == 0;
    std::string text(random() % 12, ' ');
    for (char& c : text) c = static_cast<char>(random() % (ascii ? 128 : 256));
    Sink sink;
    JsonWriter(sink).value(text);
    const Json parsed = Json::parse(sink.contents());
    REQUIRE(parsed.is_string());
    if (ascii) REQUIRE(parsed.get<std::string>() == text);
  }
}

TEST_CASE("JSON starts with the common head") {
  Sink sink;
  write_json(sink, {.problems = {{"no answer", {{"port", 1}}}}, .host = "h", .time = WallTime()});
  CHECK(sink.contents() ==
        R"({"schema": 1, "host": "h", "time": "1970-01-01T00:00:00.000Z", "complete": false, )"
        R"("problems": [{"error": "no answer", "port": 1}]})"
        "\n");
}

TEST_CASE("each metrics dialect declares counters its own way") {
  const auto render = [](MetricDialect dialect) {
    Sink sink;
    MetricWriter metrics(sink, dialect);
    metrics.family("empty_total", MetricType::counter, "Unused.");
    metrics.sample({}, std::nullopt);
    metrics.family("x_total", MetricType::counter, "Say \"x\".");
    metrics.sample({{"name", "a\"\\\t"}, {"absent", Value()}}, ~uint64_t{0});
    metrics.finish();
    return sink.contents();
  };
  const std::string sample = "x_total{name=\"a\\\"\\\\\\\\x09\"} 18446744073709551615\n";
  CHECK(render(MetricDialect::prometheus) == "# HELP x_total Say \"x\".\n# TYPE x_total counter\n" + sample);
  CHECK(render(MetricDialect::openmetrics) ==
        "# HELP x Say \\\"x\\\".\n# TYPE x counter\n" + sample + "# EOF\n");
  CHECK(to_metric_name("SwLinkUp,32") == "sw_link_up_32");
}
