#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/option.hpp"

namespace rdmakit {

/// Every tool has this command, beside those that it declares.
constexpr std::string_view help_command = "help";

struct CommandSyntax {
  std::string name;
  Options options;
};

struct ParsedCommandLine {
  std::optional<size_t> command;     ///< Its index, if one was named.
  std::vector<std::string> missing;  ///< Required arguments that were left out, which --help excuses.
  bool asks_for_help = false;        ///< The line is `help`, `help COMMAND` or `COMMAND help`.
};

/// Finds the command, which is the first of `commands` unless one is named, and calls the setter of each
/// option given. Options may stand before the command's name. Throws UsageError.
ParsedCommandLine parse_command_line(const std::vector<CommandSyntax>& commands,
                                     const std::vector<std::string>& words);

}  // namespace rdmakit
