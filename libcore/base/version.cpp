#include "base/version.hpp"

namespace rdmakit {

std::string_view version() {
  return RDMAKIT_VERSION;
}

}  // namespace rdmakit
