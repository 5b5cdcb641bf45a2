// The frames of a history file. The input is what a frame holds once it is unpacked.
#include <zstd.h>

#include "analysis/counters/totals.hpp"
#include "base/error.hpp"
#include "rules/fabric/check.hpp"
#include "store/history/sweep_sheets.hpp"

using namespace rdmakit;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string frame(ZSTD_compressBound(size), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), data, size, 1));
  constexpr size_t most_rows = 200;
  try {
    SweepSheets sheets;
    apply_change(sheets.main, frame, most_rows);
    const Sweep sweep = sweep_in(sheets);
    const FabricState state = state_in(sheets);
    check_fabric({sweep, &state.last});
    to_sheets(sweep, advance_state(state, sweep), sheets);
  } catch (const UsageError&) {
    return 0;
  }
  return 0;
}
