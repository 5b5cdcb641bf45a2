#pragma once

#include "cli/tool.hpp"
#include "rdmastat/read_options.hpp"

/// Each command owns its settings. --every is for the process that runs the command, and must outlive it.
namespace rdmakit::rdmastat {

Command show_command(std::optional<Seconds>& every);
Command list_command();
Command gids_command();
Command check_command(std::optional<Seconds>& every);
Command gate_command();
Command faults_command();
Command snapshot_command();
Command compare_command();
Command explain_command();
Command capture_command();

}  // namespace rdmakit::rdmastat
