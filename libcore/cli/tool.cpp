#include "cli/tool.hpp"

#include <unistd.h>

#include <csignal>

#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/help.hpp"
#include "cli/parser.hpp"
#include "cli/terminal.hpp"

namespace rdmakit {
namespace {

using Words = std::vector<std::string>;

Exit run_command(const Tool& tool, const Command& command, const OutputOptions& options) {
  Output output(tool.name, command.metric_prefix, options);
  try {
    const bool names_columns = !options.table.columns.empty() || !options.table.sort.empty();
    if (names_columns) validate(options.table, command.columns());
    command.run(output);
    return output.finish();
  } catch (...) {
    output.publish_failure();
    throw;
  }
}

/// Turns whatever `work` throws into a message and an exit code.
int exit_code_of(const Tool& tool, const std::function<Exit()>& work) noexcept {
  try {
    return static_cast<int>(work());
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

Exit dispatch(const Tool& tool, const Words& words) {
  Sink out(STDOUT_FILENO, "standard output");
  if (words == Words{"--describe"}) {
    write_description(out, tool);
    out.flush();
    return Exit::done;
  }
  CommonOptions common;
  std::vector<CommandSyntax> syntax;
  syntax.reserve(tool.commands.size());
  for (const Command& each : tool.commands)
    syntax.push_back({each.name, each.options + common.for_command(each)});
  const auto [named, missing, asks_for_help] = parse_command_line(syntax, words);
  const Command& command = tool.commands[named.value_or(0)];
  if (command.prints_only_json) common.output.format = Format::json;

  Page page(out, page_style(STDOUT_FILENO, common.output.color));
  if (common.help || asks_for_help) {
    write_help(page, tool, command, !named);
  } else if (common.version) {
    page.paragraph(fmt::format("{} (rdmakit) {}", tool.name, version()));
  } else if (common.list_columns) {
    write_column_list(page, command.columns());
  } else if (!missing.empty()) {
    throw UsageError("{} needs {}; see '{} {} --help'", command.name, join(missing, " and "), tool.name,
                     command.name);
  } else {
    const auto run = [&] { return run_command(tool, command, common.output); };
    return tool.supervise ? static_cast<Exit>(tool.supervise([&] { return exit_code_of(tool, run); }))
                          : run();
  }
  out.flush();
  return Exit::done;
}

}  // namespace

int run_tool(const Tool& tool, int argc, const char* const* argv) noexcept {
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is a write error like any other.
  return exit_code_of(tool, [&] { return dispatch(tool, Words(argv + 1, argv + argc)); });
}

}  // namespace rdmakit
