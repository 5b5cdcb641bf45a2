#pragma once

#include "cli/tool.hpp"

namespace rdmakit::kv {

Command serve_command();
Command bench_command();

}  // namespace rdmakit::kv
