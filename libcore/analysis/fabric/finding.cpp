#include "analysis/fabric/finding.hpp"

namespace rdmakit {

FabricEnd::Identity FabricEnd::identity() const {
  if (!node) return {gap->guid, gap->port, gap->name};
  return {node->guid, port ? std::optional(port->number) : std::nullopt, {}};
}

FabricEnds ends_of(const Link& link) {
  const auto ports = link.ends();
  return {ports.begin(), ports.end()};
}

FabricEnd end_of(const Endpoint& endpoint) {
  return endpoint.is_switch() ? FabricEnd(endpoint.port.node()) : endpoint.port;
}

FabricEnd whole_fabric() {
  static const Gap nowhere;
  return nowhere;
}

FabricFinding& FabricFinding::measure(const FabricEnd& at, std::string name, Value value, Value limit) {
  measurements.push_back({at, std::move(name), std::move(value), std::move(limit)});
  return *this;
}

Value FabricFinding::measured(std::string_view name) const {
  const auto found = std::find_if(measurements.begin(), measurements.end(),
                                  [&](const auto& each) { return each.name == name; });
  return found != measurements.end() ? found->value : Value();
}

}  // namespace rdmakit
