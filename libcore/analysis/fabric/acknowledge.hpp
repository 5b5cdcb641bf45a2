#pragma once

#include "analysis/fabric/check.hpp"
#include "base/warn.hpp"
#include "model/acknowledgement.hpp"

namespace rdmakit {

/// Makes info of the findings that lie inside an entry's selection, before they are grouped. Warns of each
/// entry that names nothing, or covers no finding.
void acknowledge(FabricFindings& findings, const FabricCheck& check,
                 const std::vector<Acknowledgement>& entries, const Warn& warn);

}  // namespace rdmakit
