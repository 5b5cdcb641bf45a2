#pragma once

#include "net/address.hpp"
#include "net/bytes.hpp"
#include "net/endpoint.hpp"

namespace rdmakit::kv {

// NOLINTNEXTLINE(google-build-using-namespace): ibkv is written in these terms throughout.
using namespace net;
using net::Endpoint;  // A fabric's routes have one too.
using net::to_string;

constexpr uint16_t default_tcp_port = 18520;

}  // namespace rdmakit::kv
