#pragma once

#include "cli/tool.hpp"

namespace rdmakit::rdmatriage {

Command check_command();
Command jobs_command();
Command explain_command();

}  // namespace rdmakit::rdmatriage
