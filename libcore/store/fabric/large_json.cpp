#include "store/fabric/large_json.hpp"

#include <deque>

#include "store/json_input.hpp"

// simdjson is fast, but needs a whole document in memory and cannot say where an error is. nlohmann's parser
// is the reverse. So nlohmann walks the file and simdjson takes runs of rows from under it. Whatever simdjson
// does not take, for any reason, is left to nlohmann, which alone decides that a file is bad.
namespace rdmakit {
namespace {

void read_with_simdjson(const Json& value, simdjson::dom::parser& parser, const ObjectReader& read) {
  JsonValue parsed;
  if (const auto error = parser.parse(value.dump()).get(parsed); error != simdjson::SUCCESS)
    throw UsageError("bad JSON: {}", simdjson::error_message(error));
  read(JsonObject(parsed));
}

/// Guesses where the last whole row ends: rows tend to begin alike, so it looks for the text that leads to
/// the first one, such as `, {"guid":`. A wrong guess costs only time, since what it cuts off does not parse.
std::string_view likely_whole_rows(std::string_view ahead) {
  constexpr size_t longest_lead = 256;
  const size_t colon = ahead.substr(0, longest_lead).find(':');
  if (colon == std::string_view::npos) return {};
  const size_t brace = ahead.rfind(fmt::format("}}{}", ahead.substr(0, colon + 1)));
  return brace != std::string_view::npos ? ahead.substr(0, brace + 1) : std::string_view();
}

class RowReader {
 public:
  explicit RowReader(const ObjectReader& read) : read_(read) {}

  void handle_row(const Json& row) {
    if (rows_already_read_ > 0) {
      --rows_already_read_;
      return;
    }
    if (refusal_) throw UsageError("{}", *refusal_);
    read_with_simdjson(row, row_parser_, read_);
  }

  size_t take_rows(std::string_view ahead) {
    const std::string_view text = refusal_ ? std::string_view() : likely_whole_rows(ahead);
    const auto rows = text.empty() ? std::nullopt : parse_run(text);
    if (!rows) return 0;
    size_t count = 0;
    try {
      for (auto row = ++rows->begin(); row != rows->end(); ++row, ++count) read_(JsonObject(*row));
    } catch (const UsageError& error) {
      // nlohmann has to come as far as this row to tell its line.
      rows_already_read_ = count;
      refusal_ = error.what();
      return 0;
    }
    return text.size();
  }

 private:
  /// The text starts with a comma, so the array's first element is a stand-in for the row before.
  std::optional<simdjson::dom::array> parse_run(std::string_view text) {
    constexpr size_t deepest_run = 16;  // Safely within parse_json()'s limit.
    run_.assign("[{}").append(text).append("]");
    const size_t length = run_.size();
    run_.append(simdjson::SIMDJSON_PADDING, ' ');
    if (run_parser_.capacity() < length && run_parser_.allocate(2 * length, deepest_run) != simdjson::SUCCESS)
      return std::nullopt;
    simdjson::dom::array rows;
    if (run_parser_.parse(run_.data(), length, false).get(rows) != simdjson::SUCCESS) return std::nullopt;
    return rows;
  }

  const ObjectReader& read_;
  simdjson::dom::parser row_parser_;
  simdjson::dom::parser run_parser_;
  std::string run_;
  size_t rows_already_read_ = 0;
  std::optional<std::string> refusal_;  ///< Of the row that follows those.
};

}  // namespace

void read_large_json(const InputFile& file, const std::vector<LargeArray>& arrays,
                     const ObjectReader& read_head) {
  std::deque<RowReader> readers;
  std::vector<JsonRows> rows;
  for (const LargeArray& array : arrays) {
    RowReader& reader = readers.emplace_back(array.read_row);
    rows.push_back({array.key, [&reader](const Json& row) { reader.handle_row(row); },
                    [&reader](std::string_view ahead) { return reader.take_rows(ahead); }});
  }
  const Json head = parse_json(file, rows);
  try {
    simdjson::dom::parser parser;
    read_with_simdjson(head, parser, read_head);
  } catch (const UsageError& error) {
    throw UsageError("{}:1: {}", file.name, error.what());
  }
}

}  // namespace rdmakit
