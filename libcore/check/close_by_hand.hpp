#pragma once

#include <functional>
#include <string>

#include "model/fault.hpp"

namespace rdmakit {

/// Closes the faults that a hostlist names, by their ids or by one of their ends, and returns them. `places`
/// gives the test for one name. Throws UsageError, and closes none, if a name matches no fault that is not
/// closed.
Faults close_by_hand(FaultBook& book, const std::string& list, const std::string& reason, WallTime now,
                     const std::function<std::function<bool(const Place&)>(const std::string&)>& places);

/// --close and --reason go together.
void require_reason(const std::string& list, const std::string& reason);

}  // namespace rdmakit
