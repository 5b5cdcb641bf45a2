#pragma once

#include "format/document.hpp"
#include "report/findings_prose.hpp"
#include "report/report.hpp"

namespace rdmakit {

/// Words a paragraph for a page. It is called for each one that the page shows.
using PassageOf = std::function<Passage(const Paragraph&)>;

/// The terminal's passage, with the places of a group.
Passage page_passage(const Paragraph& paragraph, bool verbose);

/// Gives the document its verdict, a section of the findings that need attention, and a folded one of the
/// rest. The passages get the anchors "finding-0" and so on, in the order in which they are worded.
void add_findings(Document& document, const std::vector<Paragraph>& paragraphs, const PassageOf& word);

/// The same for findings that need no more than their words.
Document findings_document(std::string subject, const Findings& ranked, std::string scope, bool verbose);

/// For Report::html. It adds when and where the report was made, and what could not be read.
decltype(Report::html) as_web_page(std::function<Document()> document);

}  // namespace rdmakit
