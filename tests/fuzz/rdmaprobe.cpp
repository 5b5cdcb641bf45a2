// The bytes of a stranger, and the messages of a rank or a leader that has the secret.
#include <cstdint>
#include <cstdlib>

#include "rdmaprobe/rank/arrival_log.hpp"
#include "rdmaprobe/wire/sealed_stream.hpp"

using namespace rdmakit;
using namespace rdmakit::probe;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const net::Bytes bytes(data, size);
  try {
    SealedStream stream(SealedStream::End::leader, key_of_secret("secret"));
    stream.feed(bytes);
    if (stream.next()) std::abort();
  } catch (const net::WireError&) {
    // Refusing is fine.
  }
  try {
    const Message message = decode(bytes);
    if (encode(message).size() != size) std::abort();
    const auto* heard = std::get_if<Heard>(&message);
    for (const HeardOnAdapter& adapter : heard != nullptr ? heard->adapters : std::vector<HeardOnAdapter>()) {
      for (const Arrivals& each : adapter.flows) {
        const FlowTally tally = tally_of({50, 50}, &each, adapter.has_overflowed);
        if (tally.all_lost() > tally.all_sent() || tally.all_sent() + tally.unjudged != 100) std::abort();
      }
    }
  } catch (const net::WireError&) {
    // Likewise.
  }
  return 0;
}
