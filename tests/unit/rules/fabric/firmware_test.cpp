#include "unit/rules/fabric/scene.hpp"

namespace rdmakit::testing {

namespace {

void leave_one_leaf_behind(Scene& scene, const std::string& its_psid) {
  for (unsigned leaf = 1; leaf < 4; ++leaf)
    scene.readings(scene.fabric.leaf(leaf)) = {FirmwareVersion{31, 2012, 1024}, "MT_1"};
  scene.readings(scene.fabric.leaf(0)) = {FirmwareVersion{31, 2010, 4102}, its_psid};
}

}  // namespace

TEST_CASE("fabric rules: firmware") {
  check_family<Scene>(firmware_family, {
                                           {"odd_firmware", Severity::warning,
                                            [](Scene& s) { leave_one_leaf_behind(s, "MT_1"); },
                                            [](Scene& s) { leave_one_leaf_behind(s, "MT_2"); }},
                                       });
}

}  // namespace rdmakit::testing
