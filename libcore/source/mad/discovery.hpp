#pragma once

#include <functional>

#include "source/mad/counter_reader.hpp"

namespace rdmakit {

/// Walks the subnet by directed routes, which need no subnet manager, and fills in `fabric`.
/// `on_addressed` gets each group of ports as soon as its LID is known; what it submits runs alongside.
/// Throws Failure if not even this host's own port answers.
void discover(MadEngine& engine, Fabric& fabric, const std::function<void(PortGroup)>& on_addressed);

}  // namespace rdmakit
