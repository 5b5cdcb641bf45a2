#pragma once

#include <string>
#include <string_view>

#include "model/host/nccl.hpp"
#include "source/host/directory.hpp"

// An `environment` has NAME=VALUE entries that end in NUL, as /proc/PID/environ does.
namespace rdmakit {

/// Only NCCL's variables, and those that say where a program finds its settings and libraries.
std::string variables_of_interest(std::string_view environment);
/// Those of this process.
std::string own_variables();
/// Empty if it is not set.
std::string_view variable_in(std::string_view environment, std::string_view name);

/// Like NCCL, it passes over a value that makes no sense.
NcclSettings parse_nccl_settings(std::string_view environment);
/// Adds what NCCL would from the user's nccl.conf and the system's, which are below `root`. Returns the file
/// of each variable that it has added.
std::map<std::string, std::string> add_nccl_files(std::string& environment, const Directory& root);
/// Both of those.
NcclSettings read_nccl_settings(std::string environment, const Directory& root);

}  // namespace rdmakit
