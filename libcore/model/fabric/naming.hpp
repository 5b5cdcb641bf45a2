#pragma once

#include <string>
#include <vector>

#include "model/fabric/sweep.hpp"

namespace rdmakit {

// What people are told a node, a port or a gap is.

bool is_nameless_switch(NodeRef node);
/// The name, with the GUID where the name alone would not tell the node from others.
std::string node_text(NodeRef node);
/// "leaf003 port 2", or with the front panel's name "leaf003 port 3 (1/2/1)".
std::string port_text(PortRef port);
/// One sentence that says what is missing, and where.
std::string gap_sentence(const Sweep& sweep, const Gap& gap);
/// "mgmt1 mlx5_0 (LID 1, priority 5)".
std::string manager_text(const SubnetManager& manager);
/// A hostlist that fits into a sentence. It is cut between names: "gpu[1-9] and 30 more".
std::string short_hostlist(std::vector<std::string> hosts, size_t longest = 36);

}  // namespace rdmakit
