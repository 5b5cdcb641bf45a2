#pragma once

#include <string>
#include <vector>

namespace rdmakit {

/// Lines of text as a quoted string for Graphviz, in which nothing is an escape, an entity or markup.
std::string dot_text(const std::vector<std::string>& lines);

}  // namespace rdmakit
