#include "ibtraffic/scope.hpp"

namespace rdmakit::ibtraffic {

FabricSource make_fabric_source() {
  return {{}, [](const Output&) -> Sampler {
            throw Failure("this build cannot read a fabric; build with -DRDMAKIT_FABRIC=ON");
          }};
}

}  // namespace rdmakit::ibtraffic
