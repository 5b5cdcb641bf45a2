#pragma once

#include <string>

#include "model/fabric/sweep.hpp"

namespace rdmakit {

/// One sentence that says what is missing, and where.
std::string gap_sentence(const Sweep& sweep, const Gap& gap);

}  // namespace rdmakit
