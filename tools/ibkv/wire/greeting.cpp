#include "ibkv/wire/greeting.hpp"

#include <algorithm>

#include "ibkv/wire/message.hpp"

namespace rdmakit::kv {
namespace {

constexpr std::array<uint8_t, 4> greeting_magic{'I', 'B', 'K', 'V'};
constexpr size_t shortest_greeting = 57;
constexpr size_t longest_refusal = 1024;
constexpr uint32_t largest_24_bit = 0xffffff;

void require_range(std::string_view what, uint64_t value, uint64_t least, uint64_t most) {
  if (value < least || value > most)
    throw WireError("the greeting's {} is {}, which is not from {} to {}", what, value, least, most);
}

void check_limits(const Greeting& greeting) {
  require_range("transport", static_cast<uint8_t>(greeting.transport), 0,
                static_cast<uint8_t>(Transport::tcp));
  require_range("depth", greeting.window.depth, 1, largest_depth);
  require_range("message size", greeting.window.message_size, message_size_for(1, 0),
                largest_window / greeting.window.depth);
  if (greeting.transport == Transport::tcp) return;

  const RdmaAddress& address = greeting.address;
  require_range("service level", greeting.service.level, 0, 15);
  require_range("fabric", static_cast<uint8_t>(address.fabric), 0, static_cast<uint8_t>(Fabric::roce_v2));
  require_range("queue pair", address.queue_pair, 2, largest_24_bit);
  require_range("first packet", address.first_packet, 0, largest_24_bit);
  require_range("MTU", address.mtu, 256, 4096);
  if (!std::has_single_bit(address.mtu)) throw WireError("the greeting's MTU is not a power of two");
}

}  // namespace

std::string_view to_string(Transport transport) {
  return transport == Transport::rdma ? "rdma" : "tcp";
}

std::vector<uint8_t> encode_greeting(const Greeting& greeting) {
  const std::string_view refusal = std::string_view(greeting.refusal).substr(0, longest_refusal);
  const RdmaAddress& address = greeting.address;
  std::vector<uint8_t> bytes(shortest_greeting + refusal.size());
  ByteWriter out(bytes);
  const auto write_all = [&](const auto& items) {
    std::copy(items.begin(), items.end(), out.take(items.size()).begin());
  };
  write_all(greeting_magic);
  out.write(uint16_t{wire_version});
  out.write(static_cast<uint16_t>(bytes.size()));
  out.write(greeting.window.depth);
  out.write(greeting.window.message_size);
  out.write(address.queue_pair);
  out.write(address.first_packet);
  write_all(address.gid);
  out.write(address.lid);
  out.write(address.mtu);
  out.write(static_cast<uint8_t>(greeting.transport));
  out.write(static_cast<uint8_t>(address.fabric));
  out.write(static_cast<uint8_t>(address.needs_global_route));
  out.write(greeting.service.level);
  out.write(greeting.service.traffic_class);
  write_all(refusal);
  out.write(checksum(out.passed()));
  return bytes;
}

size_t greeting_length(Bytes preamble) {
  ByteReader in(preamble);
  if (!std::equal(greeting_magic.begin(), greeting_magic.end(), in.take(greeting_magic.size()).begin()))
    throw WireError("the other end does not speak ibkv's protocol");
  if (const auto version = in.read<uint16_t>(); version != wire_version)
    throw WireError("the other end speaks wire version {}, and this one {}", version, wire_version);
  const auto length = in.read<uint16_t>();
  require_range("length", length, shortest_greeting, shortest_greeting + longest_refusal);
  return length;
}

Greeting decode_greeting(Bytes bytes) {
  ByteReader in(bytes);
  const size_t length = greeting_length(in.take(greeting_preamble_size));
  require_range("length", length, bytes.size(), bytes.size());

  Greeting greeting;
  RdmaAddress& address = greeting.address;
  greeting.window.depth = in.read<uint32_t>();
  greeting.window.message_size = in.read<uint32_t>();
  address.queue_pair = in.read<uint32_t>();
  address.first_packet = in.read<uint32_t>();
  std::copy_n(in.take(address.gid.size()).begin(), address.gid.size(), address.gid.begin());
  address.lid = in.read<uint16_t>();
  address.mtu = in.read<uint16_t>();
  greeting.transport = static_cast<Transport>(in.read<uint8_t>());
  address.fabric = static_cast<Fabric>(in.read<uint8_t>());
  address.needs_global_route = in.read<uint8_t>() != 0;
  greeting.service.level = in.read<uint8_t>();
  greeting.service.traffic_class = in.read<uint8_t>();
  const Bytes refusal = in.take(length - shortest_greeting);
  greeting.refusal.assign(refusal.begin(), refusal.end());

  const uint64_t expected = checksum(in.passed());
  if (in.read<uint64_t>() != expected) throw WireError("the greeting fails its checksum");
  if (greeting.refusal.empty()) check_limits(greeting);
  return greeting;
}

}  // namespace rdmakit::kv
