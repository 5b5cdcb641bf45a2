#pragma once

#include "model/triage/clue.hpp"

// What came first in logs whose lines may have no times, and clocks that differ.
namespace rdmakit {

/// Where the process was that has ended. If a peer tells of it, that may be an address.
const std::string& host_of_ending(const Clue& clue);
/// Whether one is known to have come before the other. Clocks that are close decide nothing, but one file's
/// order does.
bool precedes(const Clue& a, const Clue& b);
/// Whether a request got no answer from the host on which that process ended.
bool is_aimed_at(const Clue& timeout, const Clue& ending);
/// The first line that tells of a process's end, and that no trouble with the network can have caused. It may
/// be null.
const Clue* first_ending_among(const Clues& clues);

}  // namespace rdmakit
