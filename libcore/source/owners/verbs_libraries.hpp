#pragma once

#include <optional>

#include "model/owners/workload.hpp"
#include "source/host/directory.hpp"

namespace rdmakit {

/// Looks where the dynamic linker would, below a process's `root`. Nothing if not even the C library is
/// there.
std::optional<VerbsLibraries> find_verbs_libraries(const Directory& root, std::string_view library_path);

}  // namespace rdmakit
