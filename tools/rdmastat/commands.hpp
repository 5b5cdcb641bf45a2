#pragma once

#include "cli/tool.hpp"
#include "rdmastat/settings.hpp"

/// Each command's options write to `settings`, which must outlive it.
namespace rdmakit::rdmastat {

Command show_command(Settings& settings);
Command list_command(Settings& settings);
Command gids_command(Settings& settings);
Command check_command(Settings& settings);
Command explain_command(Settings& settings);
Command capture_command(Settings& settings);

}  // namespace rdmakit::rdmastat
