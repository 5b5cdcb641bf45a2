// The parts of wire version 1 that a healthy TCP session never shows, against the released bytes.
#include <fstream>

#include "base/text.hpp"
#include "ibkv/wire/greeting.hpp"
#include "ibkv/wire/message.hpp"
#include "unit/catch.hpp"

using namespace rdmakit;
using namespace rdmakit::kv;

namespace {

std::vector<uint8_t> frozen_bytes(const std::string& name) {
  std::ifstream file(FROZEN_FOLDER "/ibkv/samples-1.txt");
  std::vector<uint8_t> bytes;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(name + " ")) continue;
    for (size_t at = name.size() + 1; at < line.size(); at += 2)
      bytes.push_back(parse_integer<uint8_t>(line.substr(at, 2), 16).value_or(0));
  }
  REQUIRE_FALSE(bytes.empty());
  return bytes;
}

}  // namespace

TEST_CASE("greetings are read and written as released") {
  const Gid link_local{0xfe, 0x80, 0, 0, 0, 0, 0, 0, 0, 2, 0xc9, 3, 0, 0xa1, 0xb2, 0xc3};
  const Gid ipv4{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 192, 0, 2, 1};
  const std::vector<std::pair<std::string, Greeting>> greetings{
      {"infiniband",
       {Transport::rdma,
        {16, 376},
        {3, 0},
        {Fabric::infiniband, link_local, 0x1234, 4096, 0x56789a, 0xbcdef0, false}}},
      {"roce_v1", {Transport::rdma, {1, 29}, {0, 0}, {Fabric::roce_v1, link_local, 0, 256, 2, 0, true}}},
      {"roce_v2", {Transport::rdma, {4096, 65536}, {5, 104}, {Fabric::roce_v2, ipv4, 0, 1024, 17, 1, true}}},
      {"refusal", {.refusal = "no room"}},
  };
  for (const auto& [name, greeting] : greetings) {
    CAPTURE(name);
    CHECK(encode_greeting(greeting) == frozen_bytes(name));
    CHECK(decode_greeting(frozen_bytes(name)) == greeting);
  }
}

TEST_CASE("every status is read and written as released") {
  const std::array statuses{Status::done, Status::missing, Status::other_length, Status::full};
  const std::vector<uint8_t> frozen = frozen_bytes("statuses");
  std::vector<uint8_t> written(frozen.size());
  MessageWriter out(written, {MessageKind::reply, 0x01020304, 4});
  MessageReader in(frozen);
  for (const Status status : statuses) {
    out.add(status);
    CHECK(in.status() == status);
  }
  out.seal();
  CHECK(written == frozen);
  CHECK(is_intact(frozen));
  CHECK(in.header().sequence == 0x01020304);
}

TEST_CASE("a damage notice is read and written as released") {
  const std::vector<uint8_t> frozen = frozen_bytes("damage_notice");
  std::vector<uint8_t> written(frozen.size());
  MessageWriter(written, {MessageKind::damage_notice, 7, 0}).seal();
  CHECK(written == frozen);
  CHECK(MessageReader(frozen).header().kind == MessageKind::damage_notice);
}
