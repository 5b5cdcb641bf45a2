#pragma once

#include <array>
#include <string_view>

#include "ibkv/net.hpp"

namespace rdmakit::kv {

// rdmakit-files(5) lays out the wire format. Any change to it needs a new version.
constexpr uint8_t wire_version = 1;

constexpr uint32_t largest_value = 16 << 20;
constexpr uint32_t largest_batch = 4096;

enum class Verb : uint8_t { set, get, del, probe };
constexpr std::array<std::string_view, 4> verb_names{"set", "get", "del", "probe"};

struct Operation {
  Verb verb = Verb::probe;
  uint64_t key = 0;
  uint32_t length = 0;  ///< Of the value that a set carries or a get asks for; otherwise 0.
};

enum class Status : uint8_t {
  done,
  missing,
  other_length,  ///< A get found a value, but not of the length that it asked for.
  full,
};

enum class MessageKind : uint8_t {
  request = 1,
  reply,
  damage_notice,  ///< Stands in for the reply to a request that failed its checksum.
};

struct MessageHeader {
  MessageKind kind = MessageKind::request;
  uint32_t sequence = 0;
  uint16_t count = 0;  ///< Of the records that follow.
};

constexpr size_t message_header_size = 16;
constexpr size_t operation_record_size = 13;

/// Room for any request or reply of `batch` operations.
constexpr uint64_t message_size_for(uint64_t batch, uint64_t value_size) {
  return message_header_size + batch * (operation_record_size + value_size);
}

uint64_t checksum(Bytes bytes);
/// Whether a message is long enough to be one, and matches its checksum.
bool is_intact(Bytes message);

/// Builds a message in place. Throws WireError if it outgrows the buffer.
class MessageWriter {
 public:
  MessageWriter(MutableBytes buffer, const MessageHeader& header);

  void add(const Operation& operation) {
    out_.write(static_cast<uint8_t>(operation.verb));
    out_.write(operation.key);
    out_.write(operation.length);
  }
  void add(Status status) { out_.write(static_cast<uint8_t>(status)); }
  /// The place for a value, which the caller fills.
  MutableBytes add_value(size_t length) { return out_.take(length); }
  /// Writes the checksum, and returns the message's length.
  size_t seal();

 private:
  ByteWriter out_;
};

/// Takes an intact message apart. Throws WireError at anything that the format does not allow.
class MessageReader {
 public:
  explicit MessageReader(Bytes message);

  const MessageHeader& header() const { return header_; }
  Operation operation();
  Status status();
  Bytes value(size_t length) { return in_.take(length); }
  void expect_end() const;

 private:
  ByteReader in_;
  MessageHeader header_;
};

/// On a TCP stream each message follows a frame header. One of length 0 is a goodbye.
constexpr size_t frame_header_size = 8;
void write_frame_header(MutableBytes header, uint32_t length);
/// Throws WireError if the header is damaged or the length is above `most`.
uint32_t read_frame_header(Bytes header, uint32_t most);

}  // namespace rdmakit::kv
