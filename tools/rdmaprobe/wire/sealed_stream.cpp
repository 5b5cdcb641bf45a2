#include "rdmaprobe/wire/sealed_stream.hpp"

#include <sodium.h>

#include <algorithm>
#include <utility>

namespace rdmakit::probe {
namespace {

/// The last byte changes with the messages.
constexpr std::array<uint8_t, 8> opening_mark{'R', 'D', 'M', 'A', 'P', 'R', 'B', 1};
constexpr size_t opening_size = opening_mark.size() + sizeof(Key);
constexpr size_t longest_first_message = 128 * 1024;
constexpr size_t longest_message = 8 * 1024 * 1024;

void start_sodium() {
  if (sodium_init() < 0) throw Failure("cannot start libsodium");
}

/// A message's number is its nonce, so none can be left out, repeated or moved.
std::array<uint8_t, crypto_secretbox_NONCEBYTES> nonce_of(uint64_t count) {
  std::array<uint8_t, crypto_secretbox_NONCEBYTES> nonce{};
  net::put(nonce.data(), count);
  return nonce;
}

Key keyed_hash(const Key& data, const Key& key) {
  Key hash;
  crypto_generichash(hash.data(), hash.size(), data.data(), data.size(), key.data(), key.size());
  return hash;
}

}  // namespace

Key key_of_secret(std::string_view secret) {
  start_sodium();
  Key key;
  crypto_generichash(key.data(), key.size(), reinterpret_cast<const uint8_t*>(secret.data()), secret.size(),
                     nullptr, 0);
  return key;
}

uint64_t random_number() {
  start_sodium();
  uint64_t number = 0;
  randombytes_buf(&number, sizeof number);
  return number;
}

SealedStream::SealedStream(End end, const Key& run_key) : end_(end), run_key_(run_key) {
  if (end == End::rank) send_opening();
}

void SealedStream::send_opening() {
  start_sodium();
  crypto_kx_keypair(public_key_.data(), private_key_.data());
  std::ranges::copy(opening_mark, std::back_inserter(outgoing_));
  std::ranges::copy(public_key_, std::back_inserter(outgoing_));
}

void SealedStream::agree_on_keys(net::Bytes opening) {
  if (!std::ranges::equal(opening.first(opening_mark.size()), opening_mark))
    throw net::WireError("it is not this release of rdmaprobe");
  if (end_ == End::leader) send_opening();
  const auto agree = end_ == End::leader ? crypto_kx_server_session_keys : crypto_kx_client_session_keys;
  if (agree(receiving_key_.data(), sending_key_.data(), public_key_.data(), private_key_.data(),
            opening.subspan(opening_mark.size()).data()) != 0)
    throw net::WireError("its key is not valid");
  receiving_key_ = keyed_hash(receiving_key_, run_key_);
  sending_key_ = keyed_hash(sending_key_, run_key_);
  has_keys_ = true;
  for (const std::vector<uint8_t>& plain : std::exchange(waiting_, {})) seal(plain);
}

void SealedStream::send(Message message) {
  has_keys_ ? seal(encode(std::move(message))) : waiting_.push_back(encode(std::move(message)));
}

void SealedStream::seal(const std::vector<uint8_t>& plain) {
  const size_t start = outgoing_.size();
  const auto length = static_cast<uint32_t>(crypto_secretbox_MACBYTES + plain.size());
  outgoing_.resize(start + sizeof length + length);
  net::put(&outgoing_[start], length);
  crypto_secretbox_easy(&outgoing_[start + sizeof length], plain.data(), plain.size(),
                        nonce_of(sent_count_++).data(), sending_key_.data());
}

std::optional<Message> SealedStream::next() {
  const auto consume = [&](size_t count) {
    incoming_.erase(incoming_.begin(), incoming_.begin() + static_cast<ptrdiff_t>(count));
  };
  if (!has_keys_) {
    if (incoming_.size() < opening_size) return std::nullopt;
    agree_on_keys(incoming_);
    consume(opening_size);
  }
  if (incoming_.size() < sizeof(uint32_t)) return std::nullopt;
  const size_t length = net::load<uint32_t>(incoming_.data());
  if (length <= crypto_secretbox_MACBYTES || length > (is_proved() ? longest_message : longest_first_message))
    throw net::WireError("a message cannot have {} bytes", length);
  if (incoming_.size() < sizeof(uint32_t) + length) return std::nullopt;
  std::vector<uint8_t> plain(length - crypto_secretbox_MACBYTES);
  if (crypto_secretbox_open_easy(plain.data(), &incoming_[sizeof(uint32_t)], length,
                                 nonce_of(received_count_).data(), receiving_key_.data()) != 0)
    throw net::WireError("it has another secret");
  ++received_count_;
  consume(sizeof(uint32_t) + length);
  return decode(plain);
}

}  // namespace rdmakit::probe
