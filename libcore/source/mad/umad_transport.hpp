#pragma once

#include <string>
#include <vector>

#include "source/mad/local_port.hpp"
#include "source/mad/transport.hpp"

namespace rdmakit {

/// Throws Failure, with the remedy, if the port cannot be opened.
void require_access(const LocalPort& port);

class UmadTransport : public MadTransport {
 public:
  /// Throws Failure, with the remedy.
  UmadTransport(const LocalPort& port, uint16_t pkey_index);
  UmadTransport(const UmadTransport&) = delete;
  UmadTransport& operator=(const UmadTransport&) = delete;
  ~UmadTransport() override;

  bool send(const MadBytes& mad, const MadAddress& to, std::chrono::milliseconds timeout) override;
  std::optional<ReceivedMad> receive(std::chrono::milliseconds wait) override;
  std::optional<Guid> port_guid() const override { return port_guid_; }

 private:
  std::string name_;
  Guid port_guid_;
  uint16_t pkey_index_;
  int handle_;
  std::array<std::optional<int>, 256> agents_;  ///< By management class.
  std::vector<uint64_t> buffer_;                ///< The umad header and a MAD, aligned.
  unsigned receive_errors_ = 0;
};

}  // namespace rdmakit
