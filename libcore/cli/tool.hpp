#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/option.hpp"
#include "cli/output.hpp"

namespace rdmakit {

struct Command {
  std::string name;
  std::string summary;  ///< One line without its full stop.
  Options options;
  /// Starts the names of the scrape gauges. No two commands share one, so their files can share a directory.
  std::string metric_prefix;
  /// For --list-columns and to check -o before any work is done. Called after the options are set.
  /// A command without it prints no report, and takes none of the output options.
  std::function<std::vector<ColumnSpec>()> columns;
  /// Publishes through `Output`, from which the exit code follows; or throws Error.
  std::function<void(Output&)> run;
  /// Those that it offers beside the formats of every command.
  std::vector<std::pair<std::string, Format>> more_formats;
  /// For a command without columns: it takes --output, and prints JSON with or without --json.
  bool prints_only_json = false;
};

/// For --help and the man page.
struct Example {
  std::string_view command;  ///< The one whose help shows it.
  std::string_view purpose;  ///< Without its full stop.
  std::string_view line;
};

struct Tool {
  std::string name;
  std::string summary;
  std::vector<Command> commands;  ///< The first is the default.
  std::vector<Example> examples;
  /// Optional: is handed the chosen command as a function that never throws, and returns the exit code.
  std::function<int(const std::function<int()>& run)> supervise;
};

/// The whole of a tool's main(): parses the command line, runs a command and returns the exit code.
int run_tool(const Tool& tool, int argc, const char* const* argv) noexcept;

}  // namespace rdmakit
