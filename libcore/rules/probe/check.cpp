#include "rules/probe/check.hpp"

#include <array>

#include "check/engine.hpp"
#include "rules/probe/families.hpp"

namespace rdmakit {
namespace {

constexpr std::array probe_families{&absences_family, &bad_paths_family, &under_load_family};

}  // namespace

Rules probe_rules() {
  return rules_of(probe_families);
}

Findings check_probe(const ProbeFacts& facts) {
  return conclude(find_all(probe_families, facts));
}

}  // namespace rdmakit
