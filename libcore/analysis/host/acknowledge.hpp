#pragma once

#include <string>
#include <vector>

#include "analysis/host/rules.hpp"
#include "model/acknowledgement.hpp"

namespace rdmakit {

/// Makes info of the findings that the entries cover, and returns the entries that cover none. An entry names
/// devices, ports, or this `host` and so all of it.
std::vector<const Acknowledgement*> acknowledge_host_findings(HostFindings& findings,
                                                              const std::vector<Acknowledgement>& entries,
                                                              const std::string& host);

/// Without the domain.
inline std::string short_host_name(const std::string& host) {
  return host.substr(0, host.find('.'));
}

}  // namespace rdmakit
