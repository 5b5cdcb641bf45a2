#include "cli/help.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/version.hpp"

namespace rdmakit {
namespace {

void write_entry(Page& page, const std::string& term, const std::string& meaning, size_t indent) {
  page.pad_to(2).write(term);
  if (page.column() + 2 > indent) page.end_line();
  page.paragraph(meaning, indent);
}

void write_examples(Page& page, std::vector<Example> examples, const Command& command) {
  std::erase_if(examples, [&](const Example& example) { return example.command != command.name; });
  if (examples.empty()) return;
  page.end_line();
  page.write("Examples:", Tone::strong).end_line();
  for (const Example& example : examples) {
    page.paragraph(fmt::format("# {}", example.purpose), 2, Tone::faint);
    page.pad_to(2).write(example.line).end_line();
  }
}

void write_options(Page& page, const std::string& title, Options options, Shown shown) {
  constexpr size_t indent = 28;
  std::erase_if(options, [&](const Option& option) { return option.shown != shown; });
  if (options.empty()) return;
  page.end_line();
  page.write(title, Tone::strong).end_line();
  for (const Option& option : options) {
    const auto names = split(option.names, ',');
    std::string term = join({names.begin(), names.end()}, ", ");
    if (!option.positional() && !option.value_name.empty()) term.append(" ").append(option.value_name);
    const std::string choices =
        option.choices.empty() ? "" : fmt::format(" [{}]", join(option.choices, ", "));
    write_entry(page, term, option.help + choices, indent);
  }
}

std::string usage_of_arguments(const Command& command) {
  std::string usage;
  for (const Option& option : command.options) {
    if (!option.positional()) continue;
    const std::string name = option.value_name + (option.many ? "..." : "");
    usage += option.required ? fmt::format(" {}", name) : fmt::format(" [{}]", name);
  }
  return usage;
}

void describe_options(JsonWriter& json, const Options& options) {
  json.objects(options, [&](const Option& option) {
    json.key("names").values(split(option.names, ','));
    json.member("value", option.value_name);
    json.member("help", option.help);
    json.key("choices").values(option.choices);
  });
}

}  // namespace

Options CommonOptions::for_command(const Command& command) {
  Options always{
      flag_option("-v,--verbose", "Show more columns and every problem", output.table.verbose),
      rare(flag_option("-V,--version", "Print the version", version)),
      rare(flag_option("-h,--help", "Print this help", help)),
  };
  const Option json{"-J,-j,--json", "",
                    command.columns ? "The same as --format json" : "Print JSON, as it does anyway",
                    [this](const auto&) { output.format = Format::json; }};
  const Option path = text_option("--output", "FILE", "Write to FILE, which is replaced whole", output.path);
  if (!command.columns) return command.prints_only_json ? Options{json, path} + always : always;
  std::vector<std::pair<std::string, Format>> formats{{"table", Format::table},
                                                      {"json", Format::json},
                                                      {"csv", Format::csv},
                                                      {"prometheus", Format::prometheus},
                                                      {"openmetrics", Format::openmetrics}};
  formats.insert(formats.end(), command.more_formats.begin(), command.more_formats.end());
  return Options{
             choice_option("--format", "FORMAT", "Output format (default table)", output.format, formats),
             json,
             path,
             rare(text_option("-o,--columns", "LIST",
                              "Columns of a table or CSV; +LIST adds to the default ones",
                              output.table.columns)),
             rare(Option{"-n,--noheadings", "", "Leave out the headings",
                         [this](const auto&) { output.table.headings = false; }}),
             rare(text_option("--sort", "COLUMN", "Order rows by COLUMN; -COLUMN puts the largest first",
                              output.table.sort)),
             rare(flag_option("--list-columns", "List the columns that -o and --sort take", list_columns)),
             rare(choice_option("--color", "WHEN", "Use colour (default auto, which honours NO_COLOR)",
                                output.color,
                                {{"auto", ColorMode::automatic},
                                 {"always", ColorMode::always},
                                 {"never", ColorMode::never}})),
         } +
         always;
}

void write_help(Page& page, const Tool& tool, const Command& command, bool whole_tool) {
  page.write("Usage: ", Tone::strong);
  page.paragraph(fmt::format("{} {} [OPTIONS]{}", tool.name, whole_tool ? "[COMMAND]" : command.name,
                             usage_of_arguments(command)));
  page.paragraph((whole_tool ? tool.summary : command.summary) + ".");
  if (whole_tool) {
    page.end_line();
    page.write("Commands:", Tone::strong).end_line();
    for (const Command& each : tool.commands) {
      write_entry(page, each.name, each.summary + (&each == &command ? " (default)" : ""), 12);
    }
  }
  write_examples(page, tool.examples, command);
  const Options options = command.options + CommonOptions().for_command(command);
  write_options(page, fmt::format("Common options of {}:", command.name), options, Shown::first);
  write_options(page, "More options:", options, Shown::later);
  write_options(page, "Keys and tuning of the queries (MADs):", options, Shown::as_tuning);
  page.end_line();
  page.paragraph("Exit: 0 done, 1 findings, 2 bad usage or input, 3 failed, 4 incomplete.");
  page.paragraph(fmt::format("More: '{0} help COMMAND' and 'man {0}'.", tool.name));
}

void write_column_list(Page& page, const std::vector<ColumnSpec>& columns) {
  size_t longest = 0;
  for (const ColumnSpec& column : columns) longest = std::max(longest, column.name.size());
  for (const ColumnSpec& column : columns) {
    page.write(column.name, Tone::strong).pad_to(longest + 2);
    if (page.style().terminal_width) {
      page.paragraph(column.help, longest + 2);
    } else {
      page.write(column.help).end_line();
    }
  }
}

void write_description(Sink& sink, const Tool& tool) {
  JsonWriter json(sink);
  json.object([&] {
    json.member("name", tool.name);
    json.member("summary", tool.summary);
    json.member("version", version());
    json.key("commands").objects(tool.commands, [&](const Command& command) {
      json.member("name", command.name);
      json.member("summary", command.summary);
      json.member("arguments", usage_of_arguments(command));
      describe_options(json.key("options"), command.options);
      describe_options(json.key("common_options"), CommonOptions().for_command(command));
      json.key("columns").objects(
          command.columns ? command.columns() : std::vector<ColumnSpec>(), [&](const ColumnSpec& column) {
            json.members({{"name", column.name}, {"help", column.help}, {"is_key", column.is_in(In::json)}});
          });
    });
    json.key("examples").objects(tool.examples, [&](const Example& example) {
      json.members({{"command", example.command}, {"purpose", example.purpose}, {"line", example.line}});
    });
  });
  sink.write('\n');
}

}  // namespace rdmakit
