#include "format/fields.hpp"

#include "unit/catch.hpp"

using namespace rdmakit;

namespace {

struct Cable {
  unsigned metres = 0;
};

FieldTable<Cable> cable_fields() {
  return {{{"metres", Cell::number, In::columns | In::json | In::labels},
           [](const Cable& cable) { return cable.metres; },
           [](const Cable&) { return Tone::warning; }},
          {.spec = {.name = "ends", .uses = In::json}, .json = [](JsonWriter& json, const Cable&) {
             json.values(std::vector{1, 2});
           }}};
}

}  // namespace

TEST_CASE("the fields of a missing part are absent in every format") {
  const auto fields =
      fields_of_optional_part<const Cable*>(cable_fields(), [](const Cable* cable) { return cable; });
  const Cable cable{3};
  const std::vector<const Cable*> rows{&cable, nullptr};
  Sink sink;
  JsonWriter json(sink);
  write_objects(json, fields, rows);
  CHECK(sink.contents() == R"([{"metres": 3, "ends": [1, 2]}, {"metres": null, "ends": null}])");
  CHECK(labels_of(fields, &cable).text() == R"(metres="3")");
  CHECK(labels_of(fields, nullptr).text().empty());
  const Table table = make_table(fields, rows);
  CHECK(table.tone(0, 0) == Tone::warning);
  CHECK(table.tone(1, 0) == Tone::plain);
}

TEST_CASE("picked fields take the order and the uses that are asked for") {
  const auto picked = pick_fields(cable_fields(), {"ends", {"metres", In::request}});
  REQUIRE(picked.size() == 2);
  CHECK(picked[0].spec.uses == In::json);
  CHECK(picked[1].spec.uses == In::request);
  CHECK_THROWS_WITH(pick_fields(cable_fields(), {"meters"}), Says("no field meters"));
}
