#include <sys/stat.h>

#include "base/atomic_file.hpp"
#include "base/line_reader.hpp"
#include "store/json_input.hpp"
#include "store/state_file.hpp"
#include "unit/catch.hpp"
#include "unit/scratch.hpp"

using namespace rdmakit;
using namespace std::string_literals;
namespace fs = std::filesystem;

TEST_CASE("an atomic file appears only at commit, and leaves nothing else") {
  const testing::Scratch scratch;
  const std::string path = scratch.write("out.prom", "old");
  fs::create_symlink(path, scratch.path("link"));
  AtomicFile(path).sink().write(std::string(200'000, 'x'));
  CHECK(scratch.read("out.prom") == "old");

  AtomicFile file(scratch.path("link"));
  file.sink().write("new");
  file.commit();
  CHECK(scratch.read("out.prom") == "new");
  CHECK(fs::is_symlink(scratch.path("link")));
  CHECK(std::distance(fs::directory_iterator(scratch.root()), {}) == 2);
}

TEST_CASE("an atomic file keeps the mode of the one that it replaces, and otherwise follows the umask") {
  const testing::Scratch scratch;
  const auto mode_after_writing = [path = scratch.path("out")](mode_t mask) {
    const mode_t usual = ::umask(mask);
    AtomicFile(path).commit();
    ::umask(usual);
    return static_cast<mode_t>(fs::status(path).permissions());
  };
  CHECK(mode_after_writing(0077) == 0600);
  CHECK(mode_after_writing(0022) == 0600);
  fs::remove(scratch.path("out"));
  CHECK(mode_after_writing(0022) == 0644);
  CHECK(mode_after_writing(0077) == 0644);
}

TEST_CASE("lines read alike however they were saved") {
  const std::string saved =
      GENERATE("a\n\n b \n"s, "\xef\xbb\xbf"s + "a\r\n\r\nb", "a\r\rb\r"s, "a\u00a0\n\u200b\n\u202fb"s,
               "\xff\xfe"s + "a\0\n\0\n\0b\0"s, "\xfe\xff\0a\0\n\0\n\0b"s);
  const InputFile file = decode_text({"f", saved});
  LineReader lines(file);
  CHECK(lines.next() == "a");
  CHECK(lines.next() == "b");
  CHECK(lines.error("bad").what() == "f:3: bad"s);
  CHECK_FALSE(lines.next());
}

TEST_CASE("UTF-16 is read whole, and damage is named by its line") {
  const auto decoded = [](const std::string& bytes) { return decode_text({"f", bytes}).text; };
  CHECK(decoded("\xff\xfe\xfc\0\x3d\xd8\0\xde"s) == "\u00fc\U0001f600");
  CHECK_THROWS_WITH(decoded("\xfe\xff\0\n\xd8\x3d\0x\0"s), Says("f:2: a character is not valid UTF-16"));
  CHECK(decoded("\xff\xfex\0y"s) == "x");
  CHECK(decoded("\xff\xfe").empty());
  CHECK(decoded("\xff\xfe" + std::string(200'000, 'a')).size() == 300'000);
}

TEST_CASE("lines are whole wherever the pieces of a file end") {
  const testing::Scratch scratch;
  constexpr size_t line_count = 200'000;
  std::string text;
  for (size_t line = 1; line <= line_count; ++line) text += fmt::format("{}\r\n", line);
  const InputFile file = open_text_file(scratch.write("long", text), data_file_limit);
  REQUIRE(file.text.size() < text.size());
  LineReader lines(file);
  size_t right = 0;
  while (const auto line = lines.next()) right += *line == std::to_string(lines.number()) ? 1U : 0U;
  CHECK(right == line_count);
}

TEST_CASE("peeking finds only top-level members, and stops at damage") {
  const auto peek = [](const std::string& text) { return peek_members({"f", text}, {"a", "b"}).dump(); };
  CHECK(peek(R"({"x": [{"a": 1}], "b": "two", "a": 3, damage)") == R"({"a":3,"b":"two"})");
  CHECK(peek(R"({"a": [1], "x": {"b": 2}})") == R"({"a":[1]})");
  CHECK(peek(R"([{"a": 1}])") == "{}");
}

TEST_CASE("bad JSON is named by its line") {
  CHECK(parse_json({"f", R"({"rows": [3]})"}).dump() == R"({"rows":[3]})");
  CHECK_THROWS_WITH(parse_json({"f", "{\n\n\"rows\": ["}), Says("f:3: bad JSON"));
  CHECK_THROWS_WITH(require_valid_json({"f", "{\"a\":\n\"\xff\",\n\"b\": 1}"}), Says("f:2: bad JSON"));
  CHECK_THROWS_WITH(parse_json({"f", std::string(1'000'000, '[')}), Says("f:1: bad JSON"));
}

TEST_CASE("state is locked, versioned and set aside when corrupt") {
  const testing::Scratch scratch;
  const StateFile state(scratch.path("s"), "tool", 1);
  std::string warning;
  const auto load = [&] {
    return state.load([](const InputFile& file) { parse_json(file); },
                      [&](const std::string& text) { warning = text; });
  };
  CHECK_THROWS_WITH(StateFile(scratch.path("s"), "tool", 1), Says("another run"));
  CHECK_FALSE(load());
  state.save([](JsonWriter& json) { json.member("n", 1); });
  CHECK(load());
  CHECK(warning.empty());

  scratch.write("s", R"({"state": "tool", "version": 2})");
  CHECK_THROWS_WITH(load(), Says("version 2"));
  scratch.write("s", R"({"state": "other", "version": 1})");
  CHECK_THROWS_WITH(load(), Says("other"));

  scratch.write("s", R"({"state": "tool", "version": 1, "n)");
  CHECK_FALSE(load());
  CHECK_THAT(warning, Says("set aside"));
  CHECK(scratch.read("s.corrupt") == R"({"state": "tool", "version": 1, "n)");
}
