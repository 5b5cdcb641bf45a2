#include "unit/rules/host/scene.hpp"

namespace rdmakit::testing {

TEST_CASE("host rules: ethernet errors") {
  check_family<HostScene>(ethernet_errors_family,
                          {
                              {"crc_failures", Severity::critical,
                               [](HostScene& s) {
                                 s.raise_on_link({{"rx_crc_errors_phy", 500}});
                               },
                               [](HostScene& s) {
                                 s.raise_on_link({{"rx_crc_errors_phy", 0}});
                               }},
                              {"fec_errors", Severity::critical,
                               [](HostScene& s) {
                                 s.raise_on_link({{"rx_fec_uncorrectable_blocks", 500}});
                               },
                               [](HostScene& s) {
                                 s.raise_on_link({{"rx_corrected_bits_phy", 500}});
                               }},
                          });
}

TEST_CASE("link errors blame this cable only on evidence") {
  const auto advice = [](uint64_t symbols) {
    const Findings findings = link_findings({{"rx_crc_errors_phy", 500}, {"rx_pcs_symbol_err_phy", symbols}});
    return std::ranges::find(findings, "crc_failures", [](const Finding& each) { return each.rule->name; })
        ->sentences()
        .advice;
  };
  CHECK(advice(1).starts_with("Reseat"));
  CHECK(advice(0).ends_with("before you touch this cable."));
  CHECK(outcomes_of(link_findings({{"rx_fec_uncorrectable_blocks", 500}}, 8, 100, true)) ==
        Outcomes{"warning link_flap", "info fec_errors"});
}

}  // namespace rdmakit::testing
