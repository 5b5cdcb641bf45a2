#pragma once

#include "cli/tool.hpp"

namespace rdmakit::probe {

Command probe_command();

}  // namespace rdmakit::probe
