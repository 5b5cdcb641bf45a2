#pragma once

#include <string_view>

namespace rdmakit {

std::string_view version();

}  // namespace rdmakit
