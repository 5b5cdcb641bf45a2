#pragma once

#include "cli/parser.hpp"

// Messages for a word that the command line does not know, which name what was probably meant.
namespace rdmakit {

using Commands = std::vector<CommandSyntax>;

/// Whether a word that could be an argument is more likely a misspelt command.
bool looks_like_command(const std::string& word, const Commands& commands);

/// These throw UsageError. `chosen` is the command that would run.
[[noreturn]] void reject_command(const std::string& word, const Commands& commands);
[[noreturn]] void reject_option(const std::string& word, const CommandSyntax& chosen,
                                const Commands& commands);
/// Throws for a word such as -nodes, which would otherwise be read as -n -o des.
void reject_long_options_with_one_dash(const std::vector<std::string>& words, const Commands& commands);

}  // namespace rdmakit
