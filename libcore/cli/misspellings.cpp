#include "cli/misspellings.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

using Spellings = std::vector<std::string>;

Spellings command_names(const Commands& commands) {
  Spellings names;
  names.reserve(commands.size());
  for (const CommandSyntax& command : commands) names.push_back(command.name);
  return names;
}

Spellings long_option_names(const CommandSyntax& command) {
  Spellings names;
  for (const Option& option : command.options) {
    for (const auto name : split(option.names, ',')) {
      if (name.starts_with("--")) names.emplace_back(name);
    }
  }
  return names;
}

/// Null if the command has no option with this spelling.
const Option* option_spelt(std::string_view word, const CommandSyntax& command) {
  const auto found = std::ranges::find_if(command.options, [&](const Option& option) {
    return !option.positional() && std::ranges::count(split(option.names, ','), word) > 0;
  });
  return found != command.options.end() ? &*found : nullptr;
}

Spellings commands_that_take(std::string_view word, const Commands& commands) {
  Spellings names;
  for (const CommandSyntax& command : commands) {
    if (option_spelt(word, command) != nullptr) names.push_back(command.name);
  }
  return names;
}

/// The shortest name that the word abbreviates, or else the one that it nearly spells.
std::optional<std::string> name_meant_by(const std::string& word, const Spellings& names) {
  constexpr size_t shortest_abbreviation = 3;
  const size_t letters = word.size() - std::min(word.size(), word.find_first_not_of('-'));
  std::optional<std::string> best;
  for (const std::string& name : names) {
    if (letters >= shortest_abbreviation && name.starts_with(word) && (!best || name.size() < best->size()))
      best = name;
  }
  return best ? best : closest_match(word, names);
}

std::optional<std::string> command_meant_by(const std::string& word, const Commands& commands) {
  Spellings names = command_names(commands);
  names.emplace_back(help_command);
  return name_meant_by(word, names);
}

std::string option_hint(const std::string& name, const CommandSyntax& chosen, const Commands& commands) {
  if (const Spellings takers = commands_that_take(name, commands); !takers.empty())
    return fmt::format("; it is an option of {}, not of {}", join(takers, ", "), chosen.name);
  if (!name.starts_with("--")) return "";
  if (const auto guess = name_meant_by(name, long_option_names(chosen)))
    return fmt::format("; did you mean {}?", *guess);
  Spellings all;
  for (const CommandSyntax& command : commands)
    std::ranges::copy(long_option_names(command), std::back_inserter(all));
  const auto guess = name_meant_by(name, all);
  return guess ? fmt::format("; did you mean {}, an option of {}?", *guess,
                             join(commands_that_take(*guess, commands), ", "))
               : "";
}

}  // namespace

bool looks_like_command(const std::string& word, const Commands& commands) {
  // A device, such as rxe0 or efa*, is never taken for one.
  return word.find_first_of("0123456789_/*?") == std::string::npos &&
         command_meant_by(word, commands).has_value();
}

void reject_command(const std::string& word, const Commands& commands) {
  const auto guess = command_meant_by(word, commands);
  throw UsageError("unknown command {}; the commands are {}{}", excerpt(word),
                   join(command_names(commands), ", "),
                   guess ? fmt::format("; did you mean {}?", *guess) : "");
}

void reject_option(const std::string& word, const CommandSyntax& chosen, const Commands& commands) {
  throw UsageError("unknown option {}{}", excerpt(word),
                   option_hint(word.substr(0, word.find('=')), chosen, commands));
}

void reject_long_options_with_one_dash(const std::vector<std::string>& words, const Commands& commands) {
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    const auto takes_a_value = [&](const CommandSyntax& command) {
      const Option* option = option_spelt(*word, command);
      return option != nullptr && !option->value_name.empty();
    };
    // -Ca is also -C a.
    constexpr size_t shortest = 4;
    if (word->size() >= shortest && word->starts_with('-') &&
        !commands_that_take("-" + *word, commands).empty())
      throw UsageError("unknown option {}; did you mean -{}?", excerpt(*word), *word);
    // The -device of --sort -device is a value.
    if (word + 1 != words.end() && std::ranges::any_of(commands, takes_a_value)) ++word;
  }
}

}  // namespace rdmakit
