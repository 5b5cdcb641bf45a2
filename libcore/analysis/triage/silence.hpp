#pragma once

#include <string>
#include <vector>

#include "model/triage/clue.hpp"

// The pattern of the requests that got no answer.
namespace rdmakit {

/// Without those that followed from others. A process that has timed out ends, and about 30 s later its own
/// peers miss it.
Clues first_wave(const Clues& timeouts);
/// The peer that several hosts miss, if no timeout points elsewhere. Empty if there is none.
std::string silent_peer_in(const Clues& wave);

}  // namespace rdmakit
