#pragma once

#include <string>
#include <vector>

#include "model/link.hpp"
#include "source/mad/transport.hpp"

namespace rdmakit {

/// The InfiniBand port of this host through which the fabric is read.
struct LocalPort {
  std::string adapter;
  int number = 0;
  PortState state = PortState::unknown;

  std::string text() const;
};

/// The best port that fits: active before merely cabled. Throws Failure, with the remedy, if none has a link.
LocalPort choose_local_port(const std::string& adapter, std::optional<int> number);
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

 private:
  std::string name_;
  uint16_t pkey_index_;
  int handle_;
  std::array<int, 256> agents_{};  ///< By management class.
  std::vector<uint64_t> buffer_;   ///< The umad header and a MAD, aligned.
  unsigned receive_errors_ = 0;
};

}  // namespace rdmakit
