#include "cli/tool.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/help.hpp"
#include "cli/parser.hpp"
#include "cli/terminal.hpp"

namespace rdmakit {
namespace {

using Words = std::vector<std::string>;

bool takes_value(const Options& options, std::string_view name) {
  return std::any_of(options.begin(), options.end(), [&](const Option& option) {
    const auto names = split(option.names, ',');
    return !option.value_name.empty() && std::find(names.begin(), names.end(), name) != names.end();
  });
}

/// Whether the word after this option is its value. Short options may be bundled: -no LIST.
bool consumes_next_word(const Options& options, const std::string& word) {
  if (word.starts_with("--")) return takes_value(options, word);
  for (size_t i = 1; i < word.size(); ++i) {
    if (takes_value(options, std::string{'-', word[i]})) return i + 1 == word.size();
  }
  return false;
}

/// Removes the command's name from `words`, wherever it stands among the options. Null if none is named.
const Command* take_command(const Tool& tool, Words& words) {
  const Command& fallback = tool.commands.front();
  CommonOptions common;
  Options known = common.for_command(fallback);
  for (const Command& command : tool.commands)
    known = std::move(known) + command.options + common.for_command(command);

  size_t at = 0;
  while (at < words.size() && words[at].starts_with('-')) {
    if (words[at] == "--") return nullptr;
    at += consumes_next_word(known, words[at]) ? 2U : 1U;
  }
  if (at >= words.size()) return nullptr;
  Words names;
  for (const Command& command : tool.commands) {
    if (command.name == words[at]) {
      words.erase(words.begin() + static_cast<ptrdiff_t>(at));
      return &command;
    }
    names.push_back(command.name);
  }
  // A word that looks like a device, such as rxe0, is never taken for a misspelt command.
  const bool could_be_argument = std::any_of(fallback.options.begin(), fallback.options.end(),
                                             [](const Option& option) { return option.positional(); });
  const bool looks_like_command = words[at].find_first_of("0123456789_/") == std::string::npos &&
                                  closest_match(words[at], names).has_value();
  if (could_be_argument && !looks_like_command) return nullptr;
  throw UsageError("unknown command {}; the commands are {}", excerpt(words[at]), join(names, ", "));
}

Exit run_command(const Tool& tool, const Command& command, const OutputOptions& options) {
  Output output(tool.name, command.metric_prefix, options);
  try {
    if (command.columns) validate(options.table, command.columns());
    command.run(output);
    return output.finish();
  } catch (...) {
    output.publish_failure();
    throw;
  }
}

Exit dispatch(const Tool& tool, Words words) {
  Sink out(STDOUT_FILENO, "standard output");
  if (words == Words{"--describe"}) {
    write_description(out, tool);
    out.flush();
    return Exit::done;
  }
  const Command* named = take_command(tool, words);
  const Command& command = named != nullptr ? *named : tool.commands.front();
  CommonOptions common;
  const Words missing = parse_options(command.options + common.for_command(command), std::move(words));

  Page page(out, page_style(STDOUT_FILENO, common.output.color));
  if (common.help) {
    write_help(page, tool, command, named == nullptr);
  } else if (common.version) {
    page.paragraph(fmt::format("{} (rdmakit) {}", tool.name, version()));
  } else if (common.list_columns) {
    write_column_list(page, command.columns());
  } else if (!missing.empty()) {
    throw UsageError("{} needs {}; see '{} {} --help'", command.name, join(missing, " and "), tool.name,
                     command.name);
  } else {
    return run_command(tool, command, common.output);
  }
  out.flush();
  return Exit::done;
}

}  // namespace

int run_tool(const Tool& tool, int argc, const char* const* argv) noexcept {
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is a write error like any other.
  try {
    return static_cast<int>(dispatch(tool, Words(argv + 1, argv + argc)));
  } catch (const Error& error) {
    print_message(tool.name, error.what());
    return static_cast<int>(error.exit());
  } catch (const std::bad_alloc&) {
    print_message(tool.name, "out of memory");
  } catch (const std::exception& error) {
    print_message(tool.name, error.what());
  }
  return static_cast<int>(Exit::failure);
}

}  // namespace rdmakit
