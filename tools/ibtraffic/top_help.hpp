#pragma once

#include "ibtraffic/top_view.hpp"

namespace rdmakit::ibtraffic {

/// The screen that ? shows. It fits 80 columns and 24 lines, and a lower terminal loses its end.
std::vector<Line> help_screen();

}  // namespace rdmakit::ibtraffic
