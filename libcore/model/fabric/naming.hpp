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
/// "mlx5_0", or "mlx4_0/2" for an adapter's second port.
std::string rail_name(PortRef port);
/// One sentence that says what is missing, and where.
std::string gap_sentence(const Sweep& sweep, const Gap& gap);
/// "mgmt1 mlx5_0 (LID 1, priority 5)".
std::string manager_text(const SubnetManager& manager);

}  // namespace rdmakit
