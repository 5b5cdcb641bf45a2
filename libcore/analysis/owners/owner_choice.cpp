#include "analysis/owners/owner_choice.hpp"

#include <algorithm>

namespace rdmakit {
namespace {

bool is_chosen(const OwnerChoice& choice, size_t owner) {
  return !choice || std::binary_search(choice->begin(), choice->end(), owner);
}

}  // namespace

std::set<NamespaceId> namespaces_of(const std::vector<Owner>& owners, const OwnerChoice& choice,
                                    NamespaceId home) {
  std::set<NamespaceId> namespaces;
  for (size_t i = 0; i < owners.size(); ++i) {
    if (is_chosen(choice, i)) namespaces.insert(owners[i].namespaces.begin(), owners[i].namespaces.end());
  }
  namespaces.erase(home);
  return namespaces;
}

std::vector<Owner> owners_to_show(std::vector<Owner> owners, const OwnerChoice& choice) {
  std::vector<Owner> shown;
  for (size_t i = 0; i < owners.size(); ++i) {
    if (choice ? is_chosen(choice, i) : !owners[i].devices.empty()) shown.push_back(std::move(owners[i]));
  }
  return shown;
}

std::set<std::string> devices_of(const std::vector<Owner>& owners, bool shared_too) {
  std::set<std::string> names;
  for (const Owner& owner : owners) {
    for (const OwnedDevice& device : owner.devices) {
      if (device.exclusive || shared_too) names.insert(device.name);
    }
  }
  return names;
}

}  // namespace rdmakit
