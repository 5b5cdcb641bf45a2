#pragma once

#include <string>

#include "verbs/route.hpp"

namespace rdmakit::probe {

/// How a port reaches the network, as NCCL would have it.
struct PortSettings {
  net::Route route;
  net::ServiceClass service;
  uint16_t pkey_index = 0;
  std::string driver;
  std::string netdev;
};

}  // namespace rdmakit::probe
