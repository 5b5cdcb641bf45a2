#include "format/document.hpp"

#include "base/text.hpp"

namespace rdmakit {

void write_advice(Page& page, std::string_view text, size_t indent) {
  page.pad_to(indent).write("-> ", Tone::good).paragraph(text, indent + 3);
}

void write_passage(Page& page, const Passage& passage) {
  page.write(to_upper(passage.grade), passage.tone).pad_to(prose_indent);
  if (!passage.kinds.empty() && passage.place.empty()) {
    page.write(passage.kinds + ": ", Tone::strong);
  } else if (!passage.kinds.empty()) {
    page.paragraph(passage.kinds + ": " + passage.place, prose_indent, Tone::strong);
  }
  for (const auto& [part, text] : passage.lines) {
    page.pad_to(prose_indent);
    switch (part) {
      case Passage::Part::sentence:
        page.paragraph(text, prose_indent);
        break;
      case Passage::Part::member:
        page.write("- ").paragraph(text, prose_indent + 2);
        break;
      case Passage::Part::quote:
        page.paragraph(text, prose_indent + 2, Tone::faint);
        break;
      case Passage::Part::advice:
        write_advice(page, text);
        break;
    }
  }
}

}  // namespace rdmakit
