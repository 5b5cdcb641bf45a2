#pragma once

#include <span>
#include <string_view>

namespace rdmakit {

/// How a work request ended, as libibverbs tells a program and NCCL prints it.
struct CompletionStatus {
  unsigned number = 0;
  std::string_view name;
  std::string_view where;  ///< The side to look at: local, peer, path, or none.
  std::string_view meaning;
  std::string_view advice;
};

std::span<const CompletionStatus> completion_statuses();

}  // namespace rdmakit
