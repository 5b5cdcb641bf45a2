#include "unit/rules/host/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("host rules: gpudirect") {
  check_family<HostScene>(
      gpudirect_family,
      {
          {"acs_redirect", Severity::warning,
           [](HostScene& s) {
             s.gpus.paths = {{"a0", "gpu", {"bridge"}}};
           },
           [](HostScene& s) {
             s.gpus.paths = {{"a0", "gpu"}};
           }},
          {"iommu_translates", Severity::warning,
           [](HostScene& s) { s.gpus.paths = {{.device = "a0", .is_translated = true}}; },
           [](HostScene& s) {
             s.gpus.paths = {{"a0", "gpu", {"bridge"}}};
           }},
          {"no_gpudirect", Severity::warning, [](HostScene& s) { s.gpus.why_no_dma_buf = "it is too old"; },
           [](HostScene& s) {
             s.gpus.paths = {{"a0", "gpu"}};
           }},
      });
}

}  // namespace rdmakit::testing
