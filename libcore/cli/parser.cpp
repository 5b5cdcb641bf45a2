// The only file that includes CLI11, which is slow to compile.
#include "cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

CLI::Option* declare(CLI::App& app, const Option& option, size_t index) {
  if (option.positional()) {
    // CLI11 allows fewer characters in a name than help texts use.
    auto* declared = app.add_option(fmt::format("argument{}", index));
    return option.many ? declared->expected(0, -1)->allow_extra_args()->take_all() : declared;
  }
  if (option.value_name.empty()) return app.add_flag(option.names)->disable_flag_override();
  return app.add_option(option.names)->type_name(option.value_name)->take_all();
}

[[noreturn]] void reject(const std::string& word, const Options& options) {
  if (!word.starts_with('-')) throw UsageError("unexpected argument {}", excerpt(word));
  std::vector<std::string> names;
  for (const Option& option : options) {
    for (const auto name : split(option.names, ',')) {
      if (name.starts_with("--")) names.emplace_back(name);
    }
  }
  const auto guess =
      word.starts_with("--") ? closest_match(word.substr(0, word.find('=')), names) : std::nullopt;
  throw UsageError("unknown option {}{}", excerpt(word),
                   guess ? fmt::format("; did you mean {}?", *guess) : "");
}

}  // namespace

std::vector<std::string> parse_options(const Options& options, std::vector<std::string> words) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<CLI::Option*> declared;
  declared.reserve(options.size());
  for (const Option& option : options) declared.push_back(declare(app, option, declared.size()));
  try {
    std::reverse(words.begin(), words.end());
    app.parse(words);
  } catch (const CLI::Error& error) {
    throw UsageError("{}", error.what());
  }
  for (const std::string& word : app.remaining()) {
    if (word != "--") reject(word, options);
  }

  std::vector<std::string> missing;
  for (size_t i = 0; i < options.size(); ++i) {
    const Option& option = options[i];
    if (option.required && declared[i]->count() == 0) missing.push_back(option.value_name);
    try {
      for (const std::string& text : declared[i]->results()) option.set(text);
    } catch (const UsageError& error) {
      throw UsageError("{}: {}", split(option.names, ',').back(), error.what());
    }
  }
  return missing;
}

}  // namespace rdmakit
