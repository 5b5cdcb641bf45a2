#pragma once

#include <functional>

#include "format/document.hpp"
#include "format/page.hpp"
#include "report/finding_row.hpp"

namespace rdmakit {

Tone tone_of(Severity severity);

/// The findings about one place. The first is the worst.
using Paragraph = std::vector<const FindingRow*>;

/// Worst first. Unless `verbose`, info is left out beside a worse finding.
std::vector<Paragraph> paragraphs_of(const FindingRows& findings, bool verbose);
/// Its words, for the terminal and for a web page.
Passage passage_of(const Paragraph& paragraph, bool verbose);

/// Calls `write` for each, but cuts a long run of one rule short.
void write_some_of(Page& page, const std::vector<Paragraph>& paragraphs,
                   const std::function<void(const Paragraph&)>& write);
/// Those whose advice is worth giving.
Paragraph with_own_advice(const Paragraph& paragraph);
/// "2 critical, 1 warning". It counts paragraphs, as a reader would.
std::string tally_of(const std::vector<Paragraph>& paragraphs);

/// A paragraph for each place, worst first, and then their counts and `scope`. Unless `verbose`, info is
/// kept short, and a long run of one rule is cut.
void write_findings_prose(Page& page, const FindingRows& findings, const std::string& scope, bool verbose);
/// Only the paragraphs.
void write_finding_paragraphs(Page& page, const FindingRows& findings);

}  // namespace rdmakit
