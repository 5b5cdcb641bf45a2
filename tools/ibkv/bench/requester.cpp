#include "ibkv/bench/requester.hpp"

#include "ibkv/workload/values.hpp"

namespace rdmakit::kv {
namespace {

/// What one reply says. It is tallied only once the whole reply has proved sound.
struct Outcomes {
  uint64_t hits = 0;
  uint64_t misses = 0;
  uint64_t errors = 0;
  uint64_t wrong_values = 0;
  std::string first_wrong_value;
};

bool can_answer(Status status, Verb verb) {
  if (status == Status::full) return verb == Verb::set;
  if (status == Status::other_length) return verb == Verb::get;
  return status == Status::done || verb != Verb::set;
}

void read_outcome(const Operation& operation, MessageReader& reply, Outcomes& outcomes) {
  const Status status = reply.status();
  if (!can_answer(status, operation.verb)) {
    throw WireError("status {} is no answer to a {}", static_cast<unsigned>(status),
                    verb_names[static_cast<size_t>(operation.verb)]);
  }
  if (operation.verb == Verb::set) {
    if (status == Status::full) ++outcomes.errors;
  } else if (status != Status::done) {
    ++outcomes.misses;
  } else if (const auto offset = first_wrong_byte(operation.key, reply.value(operation.length)); !offset) {
    ++outcomes.hits;
  } else if (outcomes.wrong_values++ == 0) {
    outcomes.first_wrong_value = fmt::format(
        "byte {} of key {}'s value is wrong in a reply that arrived intact, so the server holds it wrong",
        *offset, operation.key);
  }
}

}  // namespace

Requester::Requester(size_t depth, size_t batch) : requests_(depth) {
  for (Request& request : requests_) request.operations.reserve(batch);
}

size_t Requester::write_request(MutableBytes buffer, OperationStream& stream, size_t count) {
  Request& request = requests_[written_ % requests_.size()];
  request.sequence = static_cast<uint32_t>(written_++);
  request.operations.resize(count);
  MessageWriter out(buffer, {MessageKind::request, request.sequence, static_cast<uint16_t>(count)});
  for (Operation& operation : request.operations) {
    operation = stream.next();
    out.add(operation);
    if (operation.verb == Verb::set) write_value(operation.key, out.add_value(operation.length));
  }
  request.length = out.seal();
  return request.length;
}

void Requester::mark_sent(SteadyTime now) {
  for (; sent_ < written_; ++sent_) requests_[sent_ % requests_.size()].sent = now;
}

void Requester::check_reply(Bytes reply, SteadyTime now, Tally& tally) {
  const Request& request = settle_oldest(tally);
  tally.rx_bytes += reply.size();
  tally.round_trips.record(now - request.sent);
  try {
    verify(request, reply, tally);
  } catch (const WireError& error) {
    tally.add_corruption(request.operations.size(), error.what());
  }
}

void Requester::lose_reply(std::string_view evidence, Tally& tally) {
  tally.add_corruption(settle_oldest(tally).operations.size(), evidence);
}

const Requester::Request& Requester::settle_oldest(Tally& tally) {
  if (answered_ == sent_) throw WireError("a reply came that no request asked for");
  const Request& request = requests_[answered_++ % requests_.size()];
  for (const Operation& operation : request.operations) ++tally.by_verb[static_cast<size_t>(operation.verb)];
  tally.messages += 2;
  tally.tx_bytes += request.length;
  return request;
}

void Requester::verify(const Request& request, Bytes reply, Tally& tally) {
  if (!is_intact(reply)) throw WireError("reply {} was damaged on its way from the server", request.sequence);
  MessageReader in(reply);
  const MessageHeader& header = in.header();
  if (header.sequence != request.sequence)
    throw WireError("reply {} came when {} was due", header.sequence, request.sequence);
  if (header.kind == MessageKind::damage_notice)
    throw WireError("request {} was damaged on its way to the server", request.sequence);
  if (header.kind != MessageKind::reply || header.count != request.operations.size())
    throw WireError("reply {} does not answer its request", request.sequence);

  Outcomes outcomes;
  for (const Operation& operation : request.operations) read_outcome(operation, in, outcomes);
  in.expect_end();
  tally.hits += outcomes.hits;
  tally.misses += outcomes.misses;
  tally.errors += outcomes.errors;
  if (outcomes.wrong_values > 0) tally.add_corruption(outcomes.wrong_values, outcomes.first_wrong_value);
}

}  // namespace rdmakit::kv
