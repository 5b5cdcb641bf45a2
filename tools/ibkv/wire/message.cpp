#include "ibkv/wire/message.hpp"

#include <xxhash.h>

namespace rdmakit::kv {
namespace {

constexpr size_t checksum_size = sizeof(uint64_t);

template <class Enum>
Enum read_code(ByteReader& in, Enum first, Enum last, std::string_view what) {
  const auto code = in.read<uint8_t>();
  if (code < static_cast<uint8_t>(first) || code > static_cast<uint8_t>(last))
    throw WireError("{} is not a known {}", code, what);
  return static_cast<Enum>(code);
}

}  // namespace

uint64_t checksum(Bytes bytes) {
  return XXH64(bytes.data(), bytes.size(), 0);
}

bool is_intact(Bytes message) {
  return message.size() >= message_header_size &&
         load<uint64_t>(message.data()) == checksum(message.subspan(checksum_size));
}

MessageWriter::MessageWriter(MutableBytes buffer, const MessageHeader& header) : out_(buffer) {
  out_.take(checksum_size);
  out_.write(wire_version);
  out_.write(static_cast<uint8_t>(header.kind));
  out_.write(header.count);
  out_.write(header.sequence);
}

size_t MessageWriter::seal() {
  const MutableBytes message = out_.passed();
  put(message.data(), checksum(message.subspan(checksum_size)));
  return message.size();
}

MessageReader::MessageReader(Bytes message) : in_(message) {
  in_.take(checksum_size);
  if (const auto version = in_.read<uint8_t>(); version != wire_version)
    throw WireError("a message has wire version {}, not {}", version, wire_version);
  header_.kind = read_code(in_, MessageKind::request, MessageKind::damage_notice, "kind of message");
  header_.count = in_.read<uint16_t>();
  header_.sequence = in_.read<uint32_t>();
  if (header_.count > largest_batch)
    throw WireError("a batch of {} is above the limit of {}", header_.count, largest_batch);
}

Operation MessageReader::operation() {
  Operation operation;
  operation.verb = read_code(in_, Verb::set, Verb::probe, "operation");
  operation.key = in_.read<uint64_t>();
  operation.length = in_.read<uint32_t>();
  const uint32_t most = operation.verb == Verb::set || operation.verb == Verb::get ? largest_value : 0;
  if (operation.length > most)
    throw WireError("a value of {} bytes is above the operation's limit of {}", operation.length, most);
  return operation;
}

Status MessageReader::status() {
  return read_code(in_, Status::done, Status::full, "status");
}

void MessageReader::expect_end() const {
  if (in_.left() != 0) throw WireError("{} stray bytes follow a message's last record", in_.left());
}

// The length goes twice, because a reader that trusted a damaged one would wait for bytes that never come.
void write_frame_header(MutableBytes header, uint32_t length) {
  ByteWriter out(header);
  out.write(length);
  out.write(~length);
}

uint32_t read_frame_header(Bytes header, uint32_t most) {
  ByteReader in(header);
  const auto length = in.read<uint32_t>();
  if (in.read<uint32_t>() != ~length) throw WireError("a frame header is damaged");
  if (length > most) throw WireError("a message of {} bytes is above the agreed {}", length, most);
  return length;
}

}  // namespace rdmakit::kv
