#include "rdmaprobe/wire/messages.hpp"

#include <concepts>
#include <utility>

namespace rdmakit::probe {
namespace {

using net::WireError;

template <class T>
concept Sequence = requires(T list) {
  list.resize(0);
};
template <class T>
concept Fixed = !Sequence<T> && requires(T list) {
  list.size();
};

auto members_of(RdmaAddress& address) {
  return std::tie(address.fabric, address.gid, address.lid, address.mtu, address.queue_pair,
                  address.first_packet, address.needs_global_route);
}
auto members_of(auto& value) {
  return value.members();
}

template <class T>
void put_value(std::vector<uint8_t>& bytes, T& value) {
  if constexpr (sizeof(T) == 1 && !std::is_class_v<T>) {
    bytes.push_back(static_cast<uint8_t>(value));
  } else if constexpr (std::unsigned_integral<T>) {
    bytes.resize(bytes.size() + sizeof value);
    net::put(&bytes[bytes.size() - sizeof value], value);
  } else if constexpr (Sequence<T> || Fixed<T>) {
    if (auto count = static_cast<uint32_t>(value.size()); Sequence<T>) put_value(bytes, count);
    for (auto& each : value) put_value(bytes, each);
  } else {
    std::apply([&](auto&... member) { (put_value(bytes, member), ...); }, members_of(value));
  }
}

void require_sound(const RdmaAddress& address) {
  constexpr uint16_t smallest_mtu = 256;
  constexpr uint16_t largest_mtu = 4096;
  const bool has_mtu =
      std::has_single_bit(address.mtu) && address.mtu >= smallest_mtu && address.mtu <= largest_mtu;
  if (address.fabric > net::Fabric::efa || (address.queue_pair != 0 && !has_mtu))
    throw WireError("an address makes no sense");
}

template <class T>
void take_value(net::ByteReader& bytes, T& value) {
  if constexpr (sizeof(T) == 1 && !std::is_class_v<T>) {
    value = static_cast<T>(bytes.read<uint8_t>());
  } else if constexpr (std::unsigned_integral<T>) {
    value = bytes.read<T>();
  } else if constexpr (Sequence<T>) {
    // It grows only as elements are read, so a false count costs no memory.
    for (auto count = bytes.read<uint32_t>(); count > 0; --count) {
      value.push_back({});
      take_value(bytes, value.back());
    }
  } else if constexpr (Fixed<T>) {
    for (auto& each : value) take_value(bytes, each);
  } else {
    std::apply([&](auto&... member) { (take_value(bytes, member), ...); }, members_of(value));
  }
  if constexpr (std::same_as<T, RdmaAddress>) require_sound(value);
}

template <size_t... kinds>
Message blank_message(size_t kind, std::index_sequence<kinds...> /*all*/) {
  if (kind >= sizeof...(kinds)) throw WireError("there is no message of kind {}", kind);
  return std::array{Message(std::in_place_index<kinds>)...}[kind];
}

}  // namespace

std::vector<uint8_t> encode(Message message) {
  std::vector<uint8_t> bytes{static_cast<uint8_t>(message.index())};
  std::visit([&](auto& body) { put_value(bytes, body); }, message);
  return bytes;
}

Message decode(net::Bytes bytes) {
  net::ByteReader reader(bytes);
  Message message =
      blank_message(reader.read<uint8_t>(), std::make_index_sequence<std::variant_size_v<Message>>());
  std::visit([&](auto& body) { take_value(reader, body); }, message);
  if (reader.left() > 0) throw WireError("a message is longer than its contents");
  return message;
}

}  // namespace rdmakit::probe
