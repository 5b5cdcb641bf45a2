#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "ibkv/net.hpp"

namespace rdmakit::kv {

enum class Transport : uint8_t { rdma, tcp };

std::string_view to_string(Transport transport);

constexpr uint32_t largest_depth = 4096;
constexpr uint64_t largest_window = uint64_t{1} << 30;

/// What one side of a connection may have in flight.
struct Window {
  uint32_t depth = 1;
  uint32_t message_size = 0;

  uint64_t bytes() const { return uint64_t{depth} * message_size; }
  bool operator==(const Window&) const = default;
};

/// Opens a connection: the client sends one over TCP, and the server answers with its own.
struct Greeting {
  Transport transport = Transport::tcp;
  Window window;
  ServiceClass service;
  RdmaAddress address;
  std::string refusal;  ///< Why the server will not serve. Beside it, the other members mean nothing.

  bool operator==(const Greeting&) const = default;
};

/// The part of a greeting that every wire version shares. It gives the whole greeting's length.
constexpr size_t greeting_preamble_size = 8;

std::vector<uint8_t> encode_greeting(const Greeting& greeting);
/// These throw WireError at anything that is not a sound greeting within the limits.
size_t greeting_length(Bytes preamble);
Greeting decode_greeting(Bytes bytes);

}  // namespace rdmakit::kv
