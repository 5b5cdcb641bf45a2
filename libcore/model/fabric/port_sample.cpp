#include "model/fabric/port_sample.hpp"

namespace rdmakit {

// For traffic the wide counter is right, and the narrow one sticks within seconds. For errors it is the
// other way round: ConnectX-7 leaves some wide ones at 0 while the narrow ones count.
void set_from_narrow_and_wide(PortSample& sample, PortCounter counter, std::optional<uint64_t> narrow,
                              std::optional<uint64_t> wide) {
  const CounterInfo& info = describe(counter).info;
  if (!narrow || (wide && info.symptom == Symptom::none)) {
    if (wide) sample.set(counter, *wide);
    return;
  }
  const bool stuck = *narrow == all_ones(info.bits);
  // Waits stick within seconds too, so after a clear of only the narrow one they would leap to the wide one.
  const bool prefers_wide = stuck || info.symptom == Symptom::congestion;
  if (prefers_wide && wide > narrow && can_be_count(*wide)) return sample.set(counter, *wide);
  sample.set(counter, *narrow, stuck);
  if (wide && !can_be_count(*wide)) sample.mark_invalid(counter);
}

}  // namespace rdmakit
