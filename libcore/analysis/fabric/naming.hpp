#pragma once

#include <string>
#include <vector>

#include "analysis/finding.hpp"
#include "model/fabric/links.hpp"

namespace rdmakit {

/// The name, with the GUID where the name alone would not tell the node from others.
std::string node_label(NodeRef node);
/// "leaf003 port 2", or with the front panel's name "leaf003 port 3 (1/2/1)".
std::string port_label(PortRef port);

FindingEnd finding_end(PortRef port);
FindingEnd finding_end(NodeRef node);
std::vector<FindingEnd> finding_ends(const Link& link);

}  // namespace rdmakit
