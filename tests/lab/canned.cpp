// A preload library, placed before libumad2sim. It answers LID-routed MADs from a table, so that recorded
// values reach a tool through its live path. Everything else, and any clear of counters, goes on to ibsim.
//   CANNED  a file of lines "CLASS LID ATTRIBUTE SELECTOR OFFSET HEX". SELECTOR is PortSelect for class 4,
//           what register_selector() gives for NVIDIA's registers, and otherwise the attribute modifier; -1
//           matches any. HEX is written at OFFSET of the reply. In its place, "short" cuts the reply at
//           OFFSET, and "silent" times out. Lines with the same key are used in turn, and the last stays.
//   CANNED_LOG   a file to which the LID and the bytes of each MAD are appended
//   CANNED_KEYS  a file to which the directed route and the M_Key of each subnet query are appended
#include <arpa/inet.h>
#include <dlfcn.h>
#include <endian.h>
#include <infiniband/umad.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace {

constexpr size_t mad_size = 256;

struct Row {
  size_t offset = 0;
  std::string_view hex;
};
struct Reply {
  int agent;
  std::vector<char> bytes;
  size_t length = mad_size;
};

std::string path_in(const char* variable) {
  return std::getenv(variable) != nullptr ? std::getenv(variable) : "";
}

struct Cannery {
  Cannery() {
    // A benchmark counts this time against the tool, and a large fabric has megabytes of replies.
    std::ifstream in(path_in("CANNED"), std::ios::ate);
    text.resize(static_cast<size_t>(std::max<std::streamoff>(in.tellg(), 0)));
    in.seekg(0).read(text.data(), std::ssize(text));
    for (char* next = text.data(); *next != '\0';) {
      const auto number = [&] { return std::strtol(next, &next, 10); };
      const Key key{number(), number(), number(), number()};
      const auto offset = static_cast<size_t>(number());
      next += std::strspn(next, " ");
      const std::string_view hex(next, std::strcspn(next, "\n"));
      next += hex.size() + std::strspn(next + hex.size(), "\n");
      rows[key].push_back({offset, hex});
    }
  }

  using Key = std::array<long, 4>;
  std::string text;
  std::map<Key, std::vector<Row>> rows;
  std::map<int, std::deque<Reply>> ready;
  std::ofstream keys{path_in("CANNED_KEYS"), std::ios::app};
  std::ofstream log{path_in("CANNED_LOG"), std::ios::app};
};

Cannery& cannery() {
  static Cannery instance;
  return instance;
}

template <class Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

template <class Number>
Number raw_at(const uint8_t* bytes) {
  Number number = 0;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

void note_key(const uint8_t* request) {
  std::ofstream& keys = cannery().keys;
  keys << '0';
  for (size_t hop = 1; hop <= request[7]; ++hop) keys << ',' << unsigned{request[128 + hop]};
  keys << ' ' << be64toh(raw_at<uint64_t>(request + 24)) << '\n';
}

void note_mad(int lid, const uint8_t* request) {
  std::ofstream& log = cannery().log;
  log << lid << ' ';
  for (size_t i = 0; i < mad_size; ++i)
    log << "0123456789abcdef"[request[i] >> 4] << "0123456789abcdef"[request[i] & 15];
  log << '\n';
}

/// The register's id, its first word and its page, and on top the bit that asks for microwatts.
long register_selector(const uint8_t* request) {
  return long{request[40] >> 5 & 1} << 56 | long{ntohs(raw_at<uint16_t>(request + 22))} << 40 |
         long{ntohl(raw_at<uint32_t>(request + 36))} << 8 | request[43];
}

}  // namespace

extern "C" int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms, int retries) {
  const auto* request = static_cast<uint8_t*>(umad_get_mad(umad));
  if (request[1] == 0x81) note_key(request);
  const int lid = ntohs(static_cast<ib_user_mad_t*>(umad)->addr.lid);
  const int attribute = ntohs(raw_at<uint16_t>(request + 16));
  if (cannery().log.is_open()) note_mad(lid, request);
  const long selector = request[1] == 4                         ? request[65]
                        : request[1] == 10 && attribute == 0x51 ? register_selector(request)
                                                                : ntohl(raw_at<uint32_t>(request + 20));
  auto& rows = cannery().rows;
  auto row = rows.find({request[1], lid, attribute, selector});
  if (row == rows.end()) row = rows.find({request[1], lid, attribute, -1});
  if (row == rows.end() || (request[1] == 4 && request[3] != 1))
    return original<decltype(umad_send)>("umad_send")(portid, agentid, umad, length, timeout_ms, retries);

  Reply reply{agentid, std::vector<char>(umad_size() + mad_size)};
  std::memcpy(reply.bytes.data(), umad, umad_size() + static_cast<size_t>(length));
  auto* mad = static_cast<uint8_t*>(umad_get_mad(reply.bytes.data()));
  mad[3] = 0x81;
  const auto [offset, hex] = row->second.front();
  if (row->second.size() > 1) row->second.erase(row->second.begin());
  if (hex == "short") {
    reply.length = offset;
  } else if (hex == "silent") {
    reinterpret_cast<ib_user_mad_t*>(reply.bytes.data())->status = ETIMEDOUT;
  } else {
    const auto digit = [](char c) { return c <= '9' ? c - '0' : (c | 0x20) - 'a' + 10; };
    for (size_t i = 0; i + 1 < hex.size(); i += 2)
      mad[offset + i / 2] = static_cast<uint8_t>(digit(hex[i]) << 4 | digit(hex[i + 1]));
  }
  cannery().ready[portid].push_back(std::move(reply));
  return 0;
}

extern "C" int umad_poll(int portid, int timeout_ms) {
  return cannery().ready[portid].empty() ? original<decltype(umad_poll)>("umad_poll")(portid, timeout_ms) : 0;
}

extern "C" int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
  auto& ready = cannery().ready[portid];
  if (ready.empty()) return original<decltype(umad_recv)>("umad_recv")(portid, umad, length, timeout_ms);
  const Reply reply = std::move(ready.front());
  ready.pop_front();
  *length = std::min(*length, static_cast<int>(reply.length));
  std::memcpy(umad, reply.bytes.data(), umad_size() + static_cast<size_t>(*length));
  return reply.agent;
}
