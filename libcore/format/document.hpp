#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "format/json_writer.hpp"
#include "format/page.hpp"

namespace rdmakit {

// What a report says to people, apart from how a terminal or a web page shows it.

constexpr size_t prose_indent = 10;

struct TextCell {
  std::string text;
  Tone tone = Tone::plain;
};

/// A small table. A column without any text is left out.
struct TextTable {
  std::vector<std::string> headings;
  std::vector<std::vector<TextCell>> rows;
};

/// All that is said about one place.
struct Passage {
  enum class Part { sentence, member, quote, advice };

  std::string grade;  ///< "critical"
  Tone tone = Tone::plain;
  std::string kinds;
  std::string place;
  std::vector<std::pair<Part, std::string>> lines;

  // Only a web page has room for these.
  std::string rules;
  TextTable ends;
  std::string anchor;

  void add(Part part, std::string text) { lines.emplace_back(part, std::move(text)); }
};

void write_advice(Page& page, std::string_view text, size_t indent = prose_indent);
void write_passage(Page& page, const Passage& passage);

/// A file that the build has put into the program.
struct EmbeddedFile {
  std::string_view text;
  std::string_view sha256;  ///< In base64, for a content security policy.
};

/// A part of a web page that its scripts draw. Nothing but `data` may hold other people's text.
struct Figure {
  EmbeddedFile markup;
  EmbeddedFile style;
  std::vector<EmbeddedFile> scripts;
  std::function<void(JsonWriter&)> data;
};

struct Section {
  std::string title;
  std::string lead;
  std::vector<Passage> passages;
  std::vector<TextTable> tables;
  std::string closing;
  bool is_folded = false;
  std::optional<Figure> figure;
};

struct Document {
  std::string subject;  ///< "InfiniBand fabric check"
  std::string verdict;
  Tone tone = Tone::plain;
  /// What was checked, how and when. One that has no text is left out.
  std::vector<std::pair<std::string, std::string>> facts;
  /// What could not be read.
  std::vector<std::string> problems;
  std::vector<Section> sections;
};

}  // namespace rdmakit
