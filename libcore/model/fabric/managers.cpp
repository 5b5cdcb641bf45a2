#include "model/fabric/managers.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace rdmakit {
namespace {

constexpr std::array<std::string_view, 4> manager_state_names{"inactive", "discovering", "standby", "master"};

}  // namespace

std::string_view to_string(ManagerState state) {
  return manager_state_names[static_cast<size_t>(state)];
}

std::optional<ManagerState> parse_manager_state(std::string_view name) {
  return enumerator_named<ManagerState>(manager_state_names, name);
}

SubnetManagers managers_on(std::string_view subnet, const std::optional<SubnetManagers>& managers) {
  SubnetManagers own = managers.value_or(SubnetManagers());
  std::erase_if(own, [&](const SubnetManager& manager) { return manager.subnet != subnet; });
  return own;
}

SubnetManagers masters_among(const std::optional<SubnetManagers>& managers) {
  SubnetManagers masters = managers.value_or(SubnetManagers());
  std::erase_if(masters, [](const SubnetManager& manager) { return !manager.is_master(); });
  return masters;
}

}  // namespace rdmakit
