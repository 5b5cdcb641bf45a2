#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "rdmaprobe/wire/messages.hpp"

namespace rdmakit::probe {

using Key = std::array<uint8_t, 32>;

Key key_of_secret(std::string_view secret);
uint64_t random_number();

/// One end of a stream of messages that only holders of the run's key can read or write. Each end sends a
/// fresh X25519 key. What those agree on is hashed with the run's key, and seals all that follows, so the
/// first message is the proof. Recorded traffic is no help in guessing the secret.
class SealedStream {
 public:
  enum class End { rank, leader };

  SealedStream(End end, const Key& run_key);

  /// Whether the other end has proved that it has the key.
  bool is_proved() const { return received_count_ > 0; }
  /// It waits for the other end's key if need be.
  void send(Message message);
  std::vector<uint8_t>& outgoing() { return outgoing_; }

  void feed(net::Bytes bytes) { incoming_.insert(incoming_.end(), bytes.begin(), bytes.end()); }
  /// Throws WireError.
  std::optional<Message> next();

 private:
  void send_opening();
  void agree_on_keys(net::Bytes opening);
  void seal(const std::vector<uint8_t>& plain);

  End end_;
  Key run_key_;
  Key public_key_{};
  Key private_key_{};
  Key sending_key_{};
  Key receiving_key_{};
  bool has_keys_ = false;
  uint64_t sent_count_ = 0;
  uint64_t received_count_ = 0;
  std::vector<std::vector<uint8_t>> waiting_;
  std::vector<uint8_t> incoming_;
  std::vector<uint8_t> outgoing_;
};

}  // namespace rdmakit::probe
