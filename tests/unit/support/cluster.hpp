#pragma once

#include "unit/support/aged_fabric.hpp"
#include "unit/support/findings.hpp"

namespace rdmakit::testing {

using namespace std::chrono_literals;

/// Eight rails under four spines, after some months.
struct Cluster : AgedFabric {
  explicit Cluster(Shape chosen = {.rails = 8, .spines = 4}) : AgedFabric(chosen, 1) {
    age(150);
    pass_time(1h);
    plan = sweep();
    pass_time(1min);
  }
  void hang_host(unsigned host) {
    for (unsigned rail = 0; rail < shape.rails; ++rail) hang(adapter(host, rail).node());
  }
  Lines unplanned() const { return serious({sweep()}); }
  Lines planned() const { return serious({sweep(), &plan}); }

  Sweep plan;
};

}  // namespace rdmakit::testing
