#pragma once

#include "format/page.hpp"
#include "model/fabric/topology.hpp"
#include "report/finding_row.hpp"

namespace rdmakit {

/// A check of a fabric for one screen: a line or two for each cable, each piece of advice once, and a line
/// for all the background. Returns their counts, for the closing line.
std::string write_brief_prose(Page& page, const FindingRows& findings, const Topology& topology);

}  // namespace rdmakit
