#include "format/html_writer.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "format/page.css.hpp"
#include "format/page.html.hpp"

namespace rdmakit {
namespace {

/// For an element's text, or an attribute in double quotes.
std::string as_html(std::string_view text) {
  std::string safe = replaced(printable(text), "&", "&amp;");
  return replaced(replaced(replaced(safe, "<", "&lt;"), ">", "&gt;"), "\"", "&quot;");
}

std::string_view class_of(Tone tone) {
  constexpr std::array<std::string_view, 6> names{"plain", "strong", "faint", "good", "warning", "critical"};
  return names[static_cast<size_t>(tone)];
}

class HtmlWriter {
 public:
  HtmlWriter(Sink& sink, const Document& document) : sink_(sink), document_(document) {
    for (const Section& section : document.sections) {
      if (!section.figure) continue;
      figure_ = &*section.figure;
      styles_.push_back(figure_->style);
      scripts_ = figure_->scripts;
    }
  }

  /// Fills in each {{name}} of page.html.
  void write() {
    const std::map<std::string_view, std::function<void()>> parts{
        {"policy", [&] { write_policy(); }},
        {"subject", [&] { sink_.write(as_html(document_.subject)); }},
        {"verdict", [&] { sink_.write(as_html(document_.verdict)); }},
        {"tone", [&] { sink_.write(class_of(document_.tone)); }},
        {"styles", [&] { write_files("style", styles_); }},
        {"facts", [&] { write_facts(); }},
        {"sections", [&] { write_sections(); }},
        {"scripts", [&] { write_scripts(); }},
    };
    std::string_view rest = embedded::page_html.text;
    for (size_t start = 0; (start = rest.find("{{")) != std::string_view::npos;) {
      const size_t end = rest.find("}}");
      sink_.write(rest.substr(0, start));
      parts.at(rest.substr(start + 2, end - start - 2))();
      rest.remove_prefix(end + 2);
    }
    sink_.write(rest);
  }

 private:
  /// Writes nothing without a text.
  void element(std::string_view tag, std::string_view text, std::string_view css_class = {}) {
    if (!text.empty()) sink_.write(element_text(tag, text, css_class));
  }

  static std::string element_text(std::string_view tag, std::string_view text, std::string_view css_class) {
    return fmt::format(
        "<{0}{1}>{2}</{0}>", tag,
        css_class.empty() || css_class == "plain" ? "" : fmt::format(" class=\"{}\"", css_class),
        as_html(text));
  }

  void write_policy() {
    sink_.write("default-src 'none'; base-uri 'none'; form-action 'none'; style-src");
    for (const EmbeddedFile& file : styles_) sink_.write(fmt::format(" 'sha256-{}'", file.sha256));
    if (!scripts_.empty()) sink_.write("; require-trusted-types-for 'script'; script-src");
    for (const EmbeddedFile& file : scripts_) sink_.write(fmt::format(" 'sha256-{}'", file.sha256));
  }

  void write_files(std::string_view tag, const std::vector<EmbeddedFile>& files) {
    for (const EmbeddedFile& file : files) sink_.write(fmt::format("<{0}>{1}</{0}>\n", tag, file.text));
  }

  void write_scripts() {
    if (figure_ == nullptr) return;
    Sink data;
    JsonWriter json(data);
    json.object([&] { figure_->data(json); });
    // A name could otherwise end the element.
    sink_.write(fmt::format("<script type=\"application/json\" id=\"data\">{}</script>\n",
                            replaced(data.contents(), "<", "\\u003c")));
    write_files("script", scripts_);
  }

  void write_facts() {
    constexpr size_t most_in_the_head = 5;
    for (const auto& [name, text] : document_.facts) {
      if (!text.empty()) sink_.write(element_text("dt", name, {}) + element_text("dd", text, {}) + "\n");
    }
    const std::span problems(document_.problems);
    element("dt", "Problems");
    if (problems.empty()) return element("dd", "None");
    for (const std::string& problem : problems.first(std::min(problems.size(), most_in_the_head)))
      element("dd", problem, "problem");
    if (problems.size() <= most_in_the_head) return;
    sink_.write("<dd><details>");
    element("summary", counted(problems.size() - most_in_the_head, "more problem"));
    for (const std::string& problem : problems.subspan(most_in_the_head)) element("p", problem);
    sink_.write("</details></dd>\n");
  }

  void write_table(const TextTable& table) {
    std::vector<size_t> columns;
    for (size_t column = 0; column < table.headings.size(); ++column) {
      if (std::ranges::any_of(table.rows, [&](const auto& row) { return !row.at(column).text.empty(); }))
        columns.push_back(column);
    }
    if (columns.empty()) return;
    // A wide table scrolls by itself, and takes the focus so that keys can scroll it.
    sink_.write("<div class=\"scroll\" tabindex=\"0\"><table>\n<thead><tr>");
    for (const size_t column : columns) sink_.write(element_text("th", table.headings[column], {}));
    sink_.write("</tr></thead>\n<tbody>\n");
    for (const auto& row : table.rows) {
      sink_.write("<tr>");
      for (const size_t column : columns)
        sink_.write(element_text("td", row[column].text, class_of(row[column].tone)));
      sink_.write("</tr>\n");
    }
    sink_.write("</tbody></table></div>\n");
  }

  void write_passage(const Passage& passage) {
    constexpr std::array<std::string_view, 4> classes{"", "member", "quote", "advice"};
    sink_.write(fmt::format("<article class=\"{}\" id=\"{}\">\n<h3>", class_of(passage.tone),
                            as_html(passage.anchor)));
    element("span", passage.grade, "grade");
    sink_.write(fmt::format(" {}</h3>\n", as_html(passage.place.empty() ? passage.kinds : passage.place)));
    for (const auto& [part, text] : passage.lines) element("p", text, classes[static_cast<size_t>(part)]);
    write_table(passage.ends);
    element("p", passage.rules, "rules");
    sink_.write("\n</article>\n");
  }

  void write_sections() {
    for (const Section& section : document_.sections) {
      sink_.write(section.figure ? "<section id=\"figure\" hidden>\n" : "<section>\n");
      if (section.is_folded) sink_.write("<details><summary>");
      element("h2", section.title);
      if (section.is_folded) sink_.write("</summary>\n");
      element("p", section.lead, "lead");
      for (const Passage& passage : section.passages) write_passage(passage);
      for (const TextTable& table : section.tables) write_table(table);
      if (section.figure) sink_.write(section.figure->markup.text);
      element("p", section.closing, "lead");
      sink_.write(section.is_folded ? "</details></section>\n" : "</section>\n");
    }
  }

  Sink& sink_;
  const Document& document_;
  const Figure* figure_ = nullptr;
  std::vector<EmbeddedFile> styles_{embedded::page_css};
  std::vector<EmbeddedFile> scripts_;
};

}  // namespace

void write_html(Sink& sink, const Document& document) {
  HtmlWriter(sink, document).write();
}

}  // namespace rdmakit
