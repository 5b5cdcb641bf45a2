// Feeds the input to each of ibkv's parsers: greetings, frames, requests, replies and traces.
#include <algorithm>
#include <cstdlib>
#include <memory>

#include "ibkv/bench/requester.hpp"
#include "ibkv/store/responder.hpp"
#include "ibkv/wire/greeting.hpp"
#include "net/endpoint.hpp"

namespace {

using namespace rdmakit;
using namespace rdmakit::kv;

void require(bool truth) {
  if (!truth) std::abort();
}

template <class Parse>
void may_refuse(const Parse& parse) {
  try {
    parse();
  } catch (const Error&) {
    // A clear refusal is a right answer.
  }
}

/// No fuzzer guesses a checksum, so the input is also tried with a true one.
std::vector<uint8_t> as_message(Bytes input) {
  std::vector<uint8_t> message(sizeof(uint64_t) + input.size());
  put(message.data(), checksum(input));
  std::copy(input.begin(), input.end(), message.begin() + sizeof(uint64_t));
  return message;
}

std::vector<uint8_t> as_greeting(Bytes input) {
  std::vector<uint8_t> bytes(input.begin(), input.end());
  bytes.resize(input.size() + sizeof(uint64_t));
  put(&bytes[input.size()], checksum(input));
  return bytes;
}

void read_greeting(Bytes bytes) {
  const Greeting greeting = decode_greeting(bytes);
  require(!greeting.refusal.empty() || greeting.window.bytes() <= largest_window);
  require(decode_greeting(encode_greeting(greeting)) == greeting);
}

void answer_request(Bytes request) {
  std::vector<uint8_t> memory(Store::least_memory);
  const auto store = std::make_unique<Store>(memory);
  std::vector<uint8_t> reply(512);
  const size_t length = Responder(*store).answer(request, reply);
  require(is_intact(Bytes(reply).first(length)));
}

void check_reply(Bytes reply) {
  constexpr size_t batch = 4;
  OperationStream stream({.mix = {1, 1, 1, 1}, .keys = 4, .value_size = 3}, {});
  Requester requester(1, batch);
  std::vector<uint8_t> request(message_size_for(batch, 3));
  requester.write_request(request, stream, batch);
  requester.mark_sent({});
  Tally tally;
  requester.check_reply(reply, {}, tally);
  require(tally.ops() == batch && tally.hits + tally.misses + tally.errors + tally.corrupt <= batch);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Bytes input(data, size);
  const std::string text(input.begin(), input.end());
  may_refuse([&] { read_greeting(input); });
  may_refuse([&] { read_greeting(as_greeting(input)); });
  may_refuse([&] { require(read_frame_header(input, 4096) <= 4096); });
  may_refuse([&] { answer_request(input); });
  may_refuse([&] { answer_request(as_message(input)); });
  check_reply(as_message(input));
  may_refuse([&] { require(!parse_trace(decode_text({"trace", text}), [](const std::string&) {}).empty()); });
  may_refuse([&] { parse_mix(text); });
  may_refuse([&] { parse_endpoint(text, default_tcp_port); });
  return 0;
}
