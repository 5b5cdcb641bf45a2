#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>

#include "base/clock.hpp"
#include "model/fabric/hardware.hpp"

namespace rdmakit {

using MadBytes = std::array<uint8_t, 256>;

struct MadAddress {
  Lid lid = 0;
  uint32_t queue_pair = 0;
  uint32_t q_key = 0;
  uint8_t service_level = 0;
};

struct ReceivedMad {
  MadBytes bytes{};
  size_t length = 0;
  /// The kernel gave up waiting, and hands back the header of the request.
  bool timed_out = false;
};

/// Carries management datagrams: a umad device, or a script in tests.
class MadTransport {
 public:
  virtual ~MadTransport() = default;

  /// A reply is delivered if it comes within `timeout`; otherwise a timeout is.
  /// False if the MAD did not leave. One that did may still vanish without any report.
  virtual bool send(const MadBytes& mad, const MadAddress& to, std::chrono::milliseconds timeout) = 0;
  virtual std::optional<ReceivedMad> receive(std::chrono::milliseconds wait) = 0;
  /// Of the port that it sends through.
  virtual std::optional<Guid> port_guid() const { return std::nullopt; }
  /// The same as a number, where the planes of a port share their GUID.
  virtual std::optional<PortNumber> plane() const { return std::nullopt; }
  virtual SteadyTime now() const { return SteadyClock::now(); }

  /// Never repeats on one transport, so a late reply cannot be taken for a later request's.
  uint32_t next_transaction() { return ++last_transaction_; }

 private:
  uint32_t last_transaction_ = 0;
};

}  // namespace rdmakit
