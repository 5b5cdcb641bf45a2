#include <sys/stat.h>

#include "base/atomic_file.hpp"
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
  const std::string saved = GENERATE("a\n\n b \n"s, "\xef\xbb\xbf"s + "a\r\n\r\nb", "a\r\rb\r"s,
                                     "\xff\xfe"s + "a\0\n\0\n\0b\0"s, "\xfe\xff\0a\0\n\0\n\0b"s);
  const InputFile file{"f", decode_text(saved)};
  LineReader lines(file);
  CHECK(lines.next() == "a");
  CHECK(lines.next() == "b");
  CHECK(lines.error("bad").what() == "f:3: bad"s);
  CHECK_FALSE(lines.next());
}

TEST_CASE("UTF-16 is read whole, around any damage") {
  CHECK(decode_text("\xff\xfe\xfc\0\x3d\xd8\0\xde"s) == "\u00fc\U0001f600");
  CHECK(decode_text("\xfe\xff\xd8\x3d\0x\0"s) == "\ufffdx");
  CHECK(decode_text("\xff\xfe").empty());
  CHECK(decode_text("\xff\xfe" + std::string(200'000, 'a')).size() == 300'000);
}

TEST_CASE("peeking finds only top-level members, and stops at damage") {
  const auto peek = [](const std::string& text) { return peek_members({"f", text}, {"a", "b"}).dump(); };
  CHECK(peek(R"({"x": [{"a": 1}], "b": "two", "a": 3, damage)") == R"({"a":3,"b":"two"})");
  CHECK(peek(R"({"a": [1], "x": {"b": 2}})") == "{}");
  CHECK(peek(R"([{"a": 1}])") == "{}");
  CHECK(peek(R"({"a": 1, "b": ")" + std::string(2 * mebibyte, 'x') + "\"}") == R"({"a":1})");
}

TEST_CASE("JSON rows are streamed, and errors name their line") {
  uint64_t sum = 0;
  const auto add = [&](const Json& row) { sum += as_unsigned(required_member(row, "n"), "n"); };
  const Json rest = parse_json({"f", R"({"rows": [{"n": 1}, {"n": 2}], "other": [3]})"}, "rows", add);
  CHECK(sum == 3);
  CHECK(rest.dump() == R"({"other":[3],"rows":[]})");
  CHECK_THROWS_WITH(parse_json({"f", "{\"rows\": [\n{\"n\": -1}]}"}, "rows", add), Says("f:2: \"n\" is not"));
  CHECK_THROWS_WITH(parse_json({"f", "{\n\n\"rows\": ["}), Says("f:3: bad JSON"));
  CHECK_THROWS_WITH(parse_json({"f", std::string(1000, '[')}), Says("nesting"));
  CHECK_THROWS_WITH(parse_json({"f", '"' + std::string(2 * mebibyte, 'x') + '"'}), Says("longer than"));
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
