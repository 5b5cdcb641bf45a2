#pragma once

#include "cli/tool.hpp"

namespace rdmakit {

/// The options that every tool takes, beside a command's own.
struct CommonOptions {
  OutputOptions output;
  bool list_columns = false;
  bool help = false;
  bool version = false;

  /// The result sets this object's members.
  Options for_command(const Command& command);
};

/// `whole_tool` adds the list of commands.
void write_help(Page& page, const Tool& tool, const Command& command, bool whole_tool);
void write_column_list(Page& page, const std::vector<ColumnSpec>& columns);
/// The command line as JSON, from which `./dev generate` writes man pages and completions.
void write_description(Sink& sink, const Tool& tool);

}  // namespace rdmakit
