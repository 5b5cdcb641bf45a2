#pragma once

#include <memory>
#include <string>
#include <vector>

#include "source/mad/local_port.hpp"
#include "source/mad/transport.hpp"

namespace rdmakit {

/// Throws Failure, with the remedy, if the port cannot be opened.
void require_access(const LocalPort& port);

/// One open port of one umad device.
class UmadPort {
 public:
  /// Throws Failure, with the remedy.
  UmadPort(const LocalPort& port, std::initializer_list<uint8_t> management_classes);
  UmadPort(const UmadPort&) = delete;
  UmadPort& operator=(const UmadPort&) = delete;
  ~UmadPort();

  bool send(const MadBytes& mad, const MadAddress& to, uint16_t pkey_index,
            std::chrono::milliseconds timeout);
  std::optional<ReceivedMad> receive(std::chrono::milliseconds wait);
  int descriptor() const;

 private:
  std::string name_;
  int handle_;
  std::array<std::optional<int>, 256> agents_;  ///< By management class.
  std::vector<uint64_t> buffer_;                ///< The umad header and a MAD, aligned.
  unsigned receive_errors_ = 0;
};

/// A port with planes sends its subnet management packets through one device, and all others through another.
class UmadTransport : public MadTransport {
 public:
  /// Throws Failure, with the remedy.
  UmadTransport(LocalPort port, uint16_t pkey_index);

  bool send(const MadBytes& mad, const MadAddress& to, std::chrono::milliseconds timeout) override;
  std::optional<ReceivedMad> receive(std::chrono::milliseconds wait) override;
  std::optional<Guid> port_guid() const override { return port_.guid; }
  std::optional<PortNumber> plane() const override {
    return port_.has_smi() ? std::optional(static_cast<PortNumber>(port_.smi_number)) : std::nullopt;
  }

 private:
  LocalPort port_;
  uint16_t pkey_index_;
  std::unique_ptr<UmadPort> data_;
  std::unique_ptr<UmadPort> smi_;
};

}  // namespace rdmakit
