// Times as people type them, in options and in acknowledgements.
#include "cli/typed_values.hpp"
#include "source/settings/acknowledgements.hpp"
#include "unit/catch.hpp"

using namespace rdmakit;

namespace {

Acknowledgement entry_of(const std::string& line) {
  return parse_acknowledgements({"f", line}, WallTime(), [](const std::string&) {}).at(0);
}

}  // namespace

TEST_CASE("a time with an offset is understood whole") {
  const std::string text =
      GENERATE("2026-12-29 20:32:00+00:00", "2026-12-29T21:32+01:00", "2026-12-29 15:32 -0500",
               "2026-12-29 22:32:00+02", "2026-12-29 8:32 PM UTC", "2026-12-29t20:32z");
  CAPTURE(text);
  CHECK(to_rfc3339(parse_typed_time(text, {}).last) == "2026-12-29T20:32:00.000Z");
  CHECK(to_rfc3339(entry_of("gpu1 " + text + " why").expiry) == "2026-12-29T20:32:00.000Z");
  CHECK(entry_of("gpu1 " + text + " why").reason == "why");
}

TEST_CASE("a local time may have AM or PM") {
  for (const auto& [text, meant] : {std::pair<std::string, std::string>("11:00 PM", "23:00:00"),
                                    {"11:00:07pm", "23:00:07"},
                                    {"11 pm", "23:00:00"},
                                    {"12:30 AM", "00:30:00"},
                                    {"12:30 PM", "12:30:00"}}) {
    CHECK(to_local_text(parse_typed_time("2026-12-29 " + text, {}).first) == "2026-12-29 " + meant);
    CHECK(to_local_text(entry_of("gpu1 2026-12-29 " + text + " why").expiry) == "2026-12-29 " + meant);
  }
}

TEST_CASE("a time that is understood only in part is refused") {
  const std::string text =
      GENERATE("2099-02-31T00:00:00Z", "2099-02-31", "2026-12-29 25:00", "2026-12-29 11:60",
               "2026-12-29 13:00 PM", "2026-12-29 11:00 CET", "2026-12-29 11:00 Europe/Berlin",
               "2026-12-29 11:00 UTC+2", "2026-12-29 11:00+01:60", "2026-12-29 18.00", "2026-12-29 18h",
               "2026-12-29,18:00", "2026-12-29 11:00 p.m.", "2026-12-29T", "2026-12-29 11:00 cet",
               "2026-12-29 11:00 (CET)", "2026-12-29 11:00 WET", "2026-12-29 11:00 Canada/Eastern",
               "2026-12-29 11:00 +01", "2026-12-29 11:00 UTC +1", "2026-12-291");
  CAPTURE(text);
  CHECK_THROWS_AS(parse_typed_time(text, {}), UsageError);
  CHECK_THROWS_WITH(entry_of("gpu1 " + text + " why"), Says("f:1: "));
}

TEST_CASE("a reason may start with a number, or like a part of a time") {
  const std::string reason = GENERATE("4411", "2 cables", "amber light", "Zone 4", "-10 dBm", "PORT swap",
                                      "3:1 leaf", "28.39.1002 is due");
  CHECK(entry_of("gpu1 2026-12-29 " + reason).reason == reason);
  CHECK(entry_of("gpu1 2026-12-29 11:00 " + reason).reason == reason);
}

TEST_CASE("an acknowledgement may be pasted with spaces that do not break") {
  const Acknowledgement entry = entry_of("gpu1\u00a02026-12-29\u00a011:00\u202fPM\u00a0ticket\u00a07");
  CHECK(entry.selection == "gpu1");
  CHECK(to_local_text(entry.expiry) == "2026-12-29 23:00:00");
  CHECK(entry.reason == "ticket 7");
}

TEST_CASE("ibnetdiscover's time is local, and its day must exist") {
  CHECK(to_local_text(parse_ctime("Mon Jan  5 09:00:01 2026").value_or(WallTime())) == "2026-01-05 09:00:01");
  CHECK_FALSE(parse_ctime("Mon Feb 31 09:00:01 2026"));
}
