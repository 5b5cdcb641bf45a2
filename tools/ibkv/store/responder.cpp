#include "ibkv/store/responder.hpp"

#include <algorithm>

namespace rdmakit::kv {

size_t Responder::answer(Bytes request, MutableBytes reply) {
  if (!is_intact(request)) return notify_damage(reply);
  MessageReader in(request);
  const MessageHeader& header = in.header();
  if (header.kind != MessageKind::request) throw WireError("a message is not a request");
  if (header.sequence != sequence_)
    throw WireError("request {} came when {} was due", header.sequence, sequence_);

  MessageWriter out(reply, {MessageKind::reply, sequence_++, header.count});
  for (size_t i = 0; i < header.count; ++i) apply(in, out);
  in.expect_end();
  operations_ += header.count;
  return out.seal();
}

size_t Responder::notify_damage(MutableBytes reply) {
  ++damaged_requests_;
  return MessageWriter(reply, {MessageKind::damage_notice, sequence_++, 0}).seal();
}

void Responder::apply(MessageReader& request, MessageWriter& reply) {
  const Operation operation = request.operation();
  const auto return_value = [&](Bytes value) {
    if (value.size() != operation.length) return reply.add(Status::other_length);
    reply.add(Status::done);
    std::copy(value.begin(), value.end(), reply.add_value(value.size()).begin());
  };
  switch (operation.verb) {
    case Verb::set:
      return reply.add(store_.set(operation.key, request.value(operation.length)));
    case Verb::get:
      if (!store_.find(operation.key, return_value)) reply.add(Status::missing);
      return;
    case Verb::del:
      return reply.add(store_.erase(operation.key));
    case Verb::probe:
      return reply.add(store_.find(operation.key, [](Bytes) {}) ? Status::done : Status::missing);
  }
}

}  // namespace rdmakit::kv
