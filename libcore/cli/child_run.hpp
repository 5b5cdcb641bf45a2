#pragma once

#include <functional>

namespace rdmakit {

/// Runs the whole of a tool in a child process, and exits as that does. If there can be no child, it runs the
/// tool here and returns its exit code.
///
/// A thread that waits for dead firmware cannot be killed, and a process does not end until all of its
/// threads have. The caller of the tool waits for the parent, which can leave such a child behind.
int run_in_child(const std::function<int()>& tool_main);

}  // namespace rdmakit
