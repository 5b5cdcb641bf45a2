#pragma once

#include <optional>

#include "model/fabric/topology.hpp"

namespace rdmakit {

/// A port that waits for less than this share of the time is only busy.
constexpr double noticeable_stall = 0.02;

/// The bytes that the port could have sent in the time that one count of PortXmitWait stands for. Nothing if
/// that is not published for its chip, as for every adapter.
std::optional<double> bytes_per_wait_count(PortRef port);

}  // namespace rdmakit
