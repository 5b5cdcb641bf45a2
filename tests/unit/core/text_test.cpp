#include "base/text.hpp"

#include <random>

#include "base/clock.hpp"
#include "base/humanize.hpp"
#include "base/unicode.hpp"
#include "unit/catch.hpp"

using namespace rdmakit;

TEST_CASE("natural order compares digits by value") {
  CHECK(natural_less("node2", "node10"));
  CHECK(natural_less("mlx5_9", "mlx5_10"));
  CHECK(natural_less("leaf", "leaf1"));
  CHECK(natural_less("n99999999999999999999998", "n99999999999999999999999"));
  CHECK(natural_compare("n01", "n1") != 0);
  CHECK(natural_compare("n1", "n1") == 0);
}

TEST_CASE("natural order is a strict total order") {
  std::mt19937 random(1);
  const auto word = [&] {
    std::string text(random() % 5, ' ');
    for (char& c : text) c = "0019a-"[random() % 6];
    return text;
  };
  for (int round = 0; round < 20000; ++round) {
    const std::string a = word();
    const std::string b = word();
    const std::string c = word();
    REQUIRE((natural_less(a, b) + natural_less(b, a) + (a == b)) == 1);
    if (natural_less(a, b) && natural_less(b, c)) REQUIRE(natural_less(a, c));
  }
}

TEST_CASE("numbers are read whole and in range") {
  CHECK(parse_unsigned("18446744073709551615") == ~uint64_t{0});
  CHECK(parse_unsigned("0X1f") == 31U);
  for (const char* bad : {"", "18446744073709551616", "-1", "1x", "0x", "1.5"})
    CHECK_FALSE(parse_unsigned(bad));
  CHECK(parse_real("0.25") == 0.25);
  CHECK_FALSE(parse_real("inf"));
}

TEST_CASE("printable text holds no control and no invalid byte") {
  CHECK(printable("a\033[2Jb\xff\xc2\x9b") == "a\\x1b[2Jb\\xff\\xc2\\x9b");
  CHECK(printable("z\xc3\xbcrich") == "z\xc3\xbcrich");
  CHECK(printable("\xe2\x80\xae") == "\\xe2\\x80\\xae");  // NOLINT(misc-misleading-bidirectional)
  CHECK(printable("\xed\xa0\x80") == "\\xed\\xa0\\x80");
  CHECK(truncate_to_width("abcdef", 4) == "abc~");
  CHECK(display_width("\xe6\x97\xa5x") == 3);
  CHECK(display_width("\u231a") == 2);
  CHECK(display_width("a\u20d7") == 1);
  for (const char* invalid : {"\xc0\x80", "\xe6\x97", "\xf4\x90\x80\x80", "\x80"})
    CHECK_FALSE(first_character(invalid).code);
}

TEST_CASE("times survive a round trip") {
  const auto time = parse_rfc3339("2026-02-03T04:05:06.789Z");
  REQUIRE(time);
  CHECK(to_rfc3339(*time) == "2026-02-03T04:05:06.789Z");
  CHECK(parse_rfc3339("2026-02-03T04:05:06Z"));
  CHECK_FALSE(parse_rfc3339("9999-02-03T04:05:06Z"));
  CHECK_FALSE(parse_rfc3339("yesterday"));
}

TEST_CASE("any RFC 3339 spelling of a time is read") {
  for (const char* text :
       {"2026-02-03t04:05:06.5z", "2026-02-03 04:05:06.500Z", "2026-02-03T09:35:06.5+05:30",
        "2026-02-02T20:05:06.500000000-08:00", "2026-02-03T04:05:06.5-00:00"}) {
    CHECK(to_rfc3339(parse_rfc3339(text).value_or(WallTime())) == "2026-02-03T04:05:06.500Z");
  }
  CHECK(parse_rfc3339("2016-12-31T23:59:60Z") == parse_rfc3339("2017-01-01T00:00:00Z"));
  for (const char* bad : {"2026-02-03T04:05:06", "2026-02-03T04:05:06.Z", "2026-02-03T04:05:06+01:00x",
                          "2026-02-03T04:05:06+01:60", "2026-02-03", "2099-02-31T00:00:00Z",
                          "2026-02-03T24:05:06Z", "2026-02-03T04:60:06Z", ""}) {
    CHECK_FALSE(parse_rfc3339(bad));
  }
}

TEST_CASE("figures for people keep three digits") {
  CHECK(human_bytes(999) == "999 B");
  CHECK(human_bytes(999'600) == "1.00 MB");
  CHECK(human_count(12'345) == "12.3k");
  CHECK(human_duration(Seconds(300)) == "5.0 min");
  CHECK(counted(3600, "port") == "3,600 ports");
  CHECK(counted(2, "switch") == "2 switches");
}
