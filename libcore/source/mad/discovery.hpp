#pragma once

#include <functional>

#include "model/fabric/addresses.hpp"
#include "model/fabric/sweep_builder.hpp"
#include "source/mad/hubs.hpp"

namespace rdmakit {

/// Walks the subnet by directed routes, which need no subnet manager, and adds what it finds to `builder`.
/// `on_addressed` gets each group of ports as soon as its LID is known; what it asks for runs alongside.
/// Throws Failure if not even this host's own port answers.
Hubs discover(MadEngine& engine, SweepBuilder& builder, const std::function<void(PortGroup)>& on_addressed);

}  // namespace rdmakit
