// The only file that includes CLI11, which is slow to compile.
#include "cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

using Texts = std::vector<std::string>;
using Commands = std::vector<CommandSyntax>;

/// The part of the command line before the command's name, or the part after it.
class LinePart {
 public:
  explicit LinePart(CLI::App& app) : app_(app), arguments_(app.add_option("arguments")) {
    app.set_help_flag();
    app.allow_extras();
    // A subcommand that wants no more arguments would hand the words after -- back to its parent.
    constexpr int never_enough = 1 << 24;
    arguments_->expected(never_enough, never_enough)->take_all();
  }

  void declare(const Options& options) {
    for (const Option& option : options) {
      if (option.positional() || declared_.contains(option.names)) continue;
      declared_[option.names] = option.value_name.empty()
                                    ? app_.add_flag(option.names)->disable_flag_override()
                                    : app_.add_option(option.names)->type_name(option.value_name)->take_all();
    }
  }

  /// After an argument, a word that spells a command is only another argument.
  void end_commands_at_first_argument() {
    app_.validate_positionals();
    arguments_->check([this](const std::string&) {
      for (CLI::App* command : app_.get_subcommands({})) command->disabled();
      return std::string();
    });
  }

  const Texts& arguments() const { return arguments_->results(); }
  Texts unknown_words() const { return app_.remaining(); }

  /// Adds each given option's values under its names.
  void collect_values(std::map<std::string, Texts>& values) const {
    for (const auto& [names, option] : declared_) {
      for (const std::string& text : option->results()) values[names].push_back(text);
    }
  }

 private:
  CLI::App& app_;
  CLI::Option* arguments_;
  std::map<std::string, CLI::Option*> declared_;
};

bool takes_arguments(const CommandSyntax& command) {
  return std::ranges::any_of(command.options, [](const Option& option) { return option.positional(); });
}

std::string hint_at(const std::optional<std::string>& guess) {
  return guess ? fmt::format("; did you mean {}?", *guess) : "";
}

Texts names_of(const Commands& commands) {
  Texts names;
  for (const CommandSyntax& command : commands) names.push_back(command.name);
  return names;
}

std::optional<std::string> command_meant_by(const std::string& word, const Commands& commands) {
  Texts names = names_of(commands);
  names.emplace_back(help_command);
  return closest_match(word, names);
}

/// A device, such as rxe0 or efa*, is never taken for a misspelt command.
bool looks_like_command(const std::string& word, const Commands& commands) {
  return word.find_first_of("0123456789_/*?") == std::string::npos && command_meant_by(word, commands);
}

[[noreturn]] void reject_command(const std::string& word, const Commands& commands) {
  throw UsageError("unknown command {}; the commands are {}{}", excerpt(word), join(names_of(commands), ", "),
                   hint_at(command_meant_by(word, commands)));
}

[[noreturn]] void reject_option(const std::string& word, const CommandSyntax& chosen) {
  Texts names;
  for (const Option& option : chosen.options) {
    if (!option.positional()) names.emplace_back(split(option.names, ',').back());
  }
  const auto guess =
      word.starts_with("--") ? closest_match(word.substr(0, word.find('=')), names) : std::nullopt;
  throw UsageError("unknown option {} for {}{}", excerpt(word), chosen.name, hint_at(guess));
}

/// The command that `help COMMAND` asks about, if any.
std::optional<size_t> help_topic(const Texts& arguments, const Commands& commands) {
  if (arguments.size() < 2 || arguments[1] == help_command) return std::nullopt;
  const auto found = std::ranges::find(commands, arguments[1], &CommandSyntax::name);
  if (found == commands.end()) reject_command(arguments[1], commands);
  return static_cast<size_t>(found - commands.begin());
}

/// The word in which the user gave an option, for a message.
std::string as_typed(const std::string& names, const Texts& words) {
  const auto spellings = split(names, ',');
  for (const std::string& word : words) {
    for (const auto spelling : spellings) {
      if (word.starts_with(spelling)) return word;
    }
  }
  return std::string(spellings.front());
}

/// Shares out the arguments among the positional options, in order.
void collect_arguments(const Options& options, const Texts& arguments, std::map<std::string, Texts>& values) {
  auto next = arguments.begin();
  for (const Option& option : options) {
    if (!option.positional() || next == arguments.end()) continue;
    const auto end = option.many ? arguments.end() : next + 1;
    values[option.names].assign(next, end);
    next = end;
  }
  if (next != arguments.end()) throw UsageError("unexpected argument {}", excerpt(*next));
}

/// Returns the required arguments that have no value.
Texts call_setters(const Options& options, std::map<std::string, Texts> values) {
  Texts missing;
  for (const Option& option : options) {
    if (option.required && values[option.names].empty()) missing.push_back(option.value_name);
    try {
      for (const std::string& text : values[option.names]) option.set(text);
    } catch (const UsageError& error) {
      throw UsageError("{}: {}", split(option.names, ',').back(), error.what());
    }
  }
  return missing;
}

/// Every command's options parse before the command's name, but only its own are right.
void reject_options_of_others(const CommandSyntax& chosen, const std::map<std::string, Texts>& values,
                              const Texts& words) {
  for (const auto& given : values) {
    if (std::ranges::count(chosen.options, given.first, &Option::names) == 0)
      reject_option(as_typed(given.first, words), chosen);
  }
}

}  // namespace

ParsedCommandLine parse_command_line(const std::vector<CommandSyntax>& commands, const Texts& words) {
  CLI::App app;
  LinePart before(app);
  std::optional<LinePart> after;
  std::optional<size_t> named;
  for (size_t i = 0; i < commands.size(); ++i) {
    before.declare(commands[i].options);
    CLI::App* subcommand = app.add_subcommand(commands[i].name);
    // Declaring options takes time, so only the command that is named does it.
    subcommand->preparse_callback([&, i, subcommand](size_t) {
      named = i;
      after.emplace(*subcommand).declare(commands[i].options);
    });
  }
  app.require_subcommand(0, 1);
  before.end_commands_at_first_argument();
  try {
    app.parse(Texts(words.rbegin(), words.rend()));
  } catch (const CLI::Error& error) {
    throw UsageError("{}", error.what());
  }

  Texts unknown_words = before.unknown_words();
  Texts arguments = before.arguments();
  std::map<std::string, Texts> values;
  before.collect_values(values);
  if (after) {
    for (std::string& word : after->unknown_words()) unknown_words.push_back(std::move(word));
    arguments.insert(arguments.begin(), after->arguments().begin(), after->arguments().end());
    after->collect_values(values);
  }
  const CommandSyntax& chosen = commands[named.value_or(0)];
  // These come first, since the value of an unknown option looks like an argument or a command.
  const bool has_end_of_options = std::erase(unknown_words, "--") > 0;
  if (!unknown_words.empty()) reject_option(unknown_words.front(), chosen);
  if (!arguments.empty() && !has_end_of_options) {
    const std::string& first = arguments.front();
    if (first == help_command && !(named && takes_arguments(chosen)))
      return {.command = named ? named : help_topic(arguments, commands), .asks_for_help = true};
    if (!named && (!takes_arguments(chosen) || looks_like_command(first, commands)))
      reject_command(first, commands);
  }
  reject_options_of_others(chosen, values, words);
  collect_arguments(chosen.options, arguments, values);
  return {named, call_setters(chosen.options, std::move(values))};
}

}  // namespace rdmakit
