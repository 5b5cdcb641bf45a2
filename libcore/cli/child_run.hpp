#pragma once

#include <functional>
#include <optional>

#include "base/clock.hpp"

namespace rdmakit {

/// Runs a command in a child process, and exits as that does. If there can be no child, it runs the command
/// here and returns its exit code.
///
/// A thread that waits for dead firmware cannot be killed, and a process does not end until all of its
/// threads have. The caller of the tool waits for the parent, which can leave such a child behind.
///
/// With `every`, a fresh child runs at each interval until a signal asks for a stop, which gives 0. Bad usage
/// ends that too, and so does a first run that fails: waiting cures neither.
int run_in_child(const std::function<int()>& command, std::optional<Seconds> every = std::nullopt);

}  // namespace rdmakit
