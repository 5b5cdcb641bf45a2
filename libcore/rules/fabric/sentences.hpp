#pragma once

#include <string>

#include "check/finding.hpp"
#include "model/fabric/sweep.hpp"

namespace rdmakit {

// Pieces of sentences that several families share.

/// A group's hosts, or else its first places.
std::string some_members(const Finding& finding);
/// One end of a cable whose heading has said which switch it is. `other` is the far end.
std::string short_end_text(const Place& end, const Place& other);
/// The same for an end of the finding's cable, if it is about one.
std::string side_text(const Places& ends, const Place& end);
/// What could not be read, as a sentence.
std::string gap_evidence(const Sweep& sweep, const Gap& gap);
/// "4.5%", "62% or more".
std::string share_text(const Measurement& share);

}  // namespace rdmakit
