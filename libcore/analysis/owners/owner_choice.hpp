#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/owners/owner.hpp"

namespace rdmakit {

/// The positions of the owners that the user asked about, in order. Nothing if the user named none.
using OwnerChoice = std::optional<std::vector<size_t>>;

/// The network namespaces of the chosen owners, or of all, other than `home`.
std::set<NamespaceId> namespaces_of(const std::vector<Owner>& owners, const OwnerChoice& choice,
                                    NamespaceId home);

/// The chosen owners, or without a choice those that have a device.
std::vector<Owner> owners_to_show(std::vector<Owner> owners, const OwnerChoice& choice);

/// The names of the devices that are one owner's alone, and with `shared_too` of the owners' other devices.
std::set<std::string> devices_of(const std::vector<Owner>& owners, bool shared_too);

}  // namespace rdmakit
