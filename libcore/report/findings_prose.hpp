#pragma once

#include "format/page.hpp"
#include "report/finding_row.hpp"

namespace rdmakit {

constexpr size_t prose_indent = 10;

Tone tone_of(Severity severity);

/// A paragraph for each place, worst first, and then their counts and `scope`. Unless `verbose`, info is
/// kept short, and a long run of one rule is cut.
void write_findings_prose(Page& page, const FindingRows& findings, const std::string& scope, bool verbose);
/// Only the paragraphs.
void write_finding_paragraphs(Page& page, const FindingRows& findings);

}  // namespace rdmakit
