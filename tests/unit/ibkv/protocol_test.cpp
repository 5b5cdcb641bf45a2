// The wire format, the store, and a client's half talking to a server's half.
#include <algorithm>
#include <map>
#include <thread>

#include "ibkv/bench/requester.hpp"
#include "ibkv/store/responder.hpp"
#include "ibkv/wire/greeting.hpp"
#include "ibkv/workload/values.hpp"
#include "unit/catch.hpp"

using namespace rdmakit;
using namespace rdmakit::kv;

namespace {

using Buffer = std::vector<uint8_t>;

Buffer value_for(uint64_t key, size_t length) {
  Buffer value(length);
  write_value(key, value);
  return value;
}

struct OwnedStore {
  explicit OwnedStore(size_t size) : memory(size) {}

  std::optional<Buffer> get(uint64_t key) const {
    std::optional<Buffer> found;
    store->find(key, [&](Bytes value) { found.emplace(value.begin(), value.end()); });
    return found;
  }
  /// Returns how many values of that length fitted.
  uint64_t fill(size_t length) const {
    uint64_t count = 0;
    while (store->set(count, value_for(count, length)) == Status::done) ++count;
    return count;
  }

  Buffer memory;
  std::unique_ptr<Store> store = std::make_unique<Store>(memory);
};

/// One batch there and back. `tamper` gets the request, and then the reply.
template <class Tamper>
Tally exchange(Store& store, const Workload& workload, size_t batch, const Tamper& tamper) {
  OperationStream stream(workload, {});
  Requester requester(1, batch);
  Buffer request(message_size_for(batch, workload.value_size));
  Buffer reply(request.size());
  request.resize(requester.write_request(request, stream, batch));
  requester.mark_sent({});
  tamper(request, MessageKind::request);
  reply.resize(Responder(store).answer(request, reply));
  tamper(reply, MessageKind::reply);
  Tally tally;
  requester.check_reply(reply, {}, tally);
  return tally;
}

void untouched(Buffer&, MessageKind) {}

Greeting sound_greeting() {
  return {Transport::rdma, {16, 376}, {3, 104}, {Fabric::roce_v2, {1, 2, 3}, 7, 1024, 17, 99, true}};
}

}  // namespace

TEST_CASE("the store agrees with a map, also when it is full") {
  const OwnedStore owned(GENERATE(4096U, 50'000U, 1U << 20));
  std::map<uint64_t, Buffer> model;
  Random random(owned.memory.size());
  size_t disagreements = 0;
  for (int step = 0; step < 20'000; ++step) {
    const uint64_t key = random.below(300) << 20;
    if (random.below(3) == 0) {
      disagreements += (owned.store->erase(key) == Status::done) != (model.erase(key) == 1) ? 1U : 0U;
    } else if (const Buffer value = value_for(random.next(), random.below(1U << random.below(11)));
               owned.store->set(key, value) == Status::done) {
      model[key] = value;
    }
    disagreements +=
        owned.get(key) != (model.contains(key) ? std::optional(model[key]) : std::nullopt) ? 1U : 0U;
  }
  CHECK(disagreements == 0);
  for (const auto& [key, value] : model) CHECK(owned.get(key) == value);
}

TEST_CASE("room that small values give up holds large ones") {
  const OwnedStore owned(1 << 20);
  const uint64_t large = OwnedStore(1 << 20).fill(65536);
  const uint64_t small = owned.fill(8);
  CHECK(small > (1 << 20) / 70);
  for (uint64_t key = 0; key < small; ++key) owned.store->erase(key);
  CHECK(owned.fill(65536) == large);
  CHECK(large >= 14);
}

TEST_CASE("a full store lets a value shrink, and keeps one that cannot grow") {
  const OwnedStore owned(1 << 16);
  owned.fill(1024);
  CHECK(owned.store->set(0, Buffer(8192)) == Status::full);
  CHECK(owned.get(0) == value_for(0, 1024));
  CHECK(owned.store->set(0, value_for(0, 1)) == Status::done);
  CHECK(owned.get(0) == value_for(0, 1));
}

TEST_CASE("threads never see a torn value") {
  const OwnedStore owned(1 << 16);
  std::atomic<size_t> torn = 0;
  const auto work = [&](uint64_t seed) {
    Random random(seed);
    for (int step = 0; step < 20'000; ++step) {
      const uint64_t key = random.below(8);
      owned.store->set(key, value_for(key, random.below(300)));
      if (const auto value = owned.get(key); value && first_wrong_byte(key, *value)) ++torn;
      owned.store->erase(random.below(8));
    }
  };
  std::thread other(work, 1);
  work(2);
  other.join();
  CHECK(torn == 0);
}

TEST_CASE("a wrong byte is located in a value of any length") {
  for (size_t length = 0; length < 27; ++length) {
    CHECK_FALSE(first_wrong_byte(5, value_for(5, length)));
    for (size_t offset = 0; offset < length; ++offset) {
      Buffer value = value_for(5, length);
      value[offset] ^= 0x10;
      CHECK(first_wrong_byte(5, value) == offset);
    }
  }
  CHECK(first_wrong_byte(6, value_for(5, 16)));
  CHECK(first_wrong_byte(5, Bytes(value_for(5, 17)).first(16)));
}

TEST_CASE("every flipped bit of a request or a reply is caught, and none reaches the store") {
  const MessageKind target = GENERATE(MessageKind::request, MessageKind::reply);
  const OwnedStore owned(1 << 16);
  const Workload workload{.mix = {2, 2, 0, 1}, .keys = 3, .value_size = 11};
  exchange(*owned.store, preload_for(workload), 3, untouched);
  size_t bits = 1;
  for (size_t bit = 0; bit < bits; ++bit) {
    const Tally tally = exchange(*owned.store, workload, 8, [&](Buffer& message, MessageKind kind) {
      if (kind != target) return;
      bits = message.size() * 8;
      message[bit / 8] ^= static_cast<uint8_t>(1U << bit % 8);
    });
    REQUIRE(tally.corrupt == 8);
    REQUIRE(tally.hits == 0);
    REQUIRE_THAT(tally.first_corruption,
                 Says(target == MessageKind::request ? "to the server" : "from the server"));
  }
  for (uint64_t key = 0; key < 3; ++key) CHECK(owned.get(key) == value_for(key, 11));
}

TEST_CASE("a value that the server holds wrong is corrupt, and one of another length a miss") {
  const OwnedStore owned(1 << 16);
  Buffer wrong = value_for(1, 20);
  wrong[13] ^= 1;
  owned.store->set(0, value_for(0, 20));
  owned.store->set(1, wrong);
  owned.store->set(2, value_for(2, 2000));
  const Workload gets{
      .mix = {0, 1, 0, 0}, .distribution = Distribution::sequential, .keys = 4, .value_size = 20};
  const Tally tally = exchange(*owned.store, gets, 4, untouched);
  CHECK(tally.hits == 1);
  CHECK(tally.corrupt == 1);
  CHECK(tally.misses == 2);
  CHECK_THAT(tally.first_corruption, Says("byte 13 of key 1"));
}

TEST_CASE("an intact request is still checked") {
  const OwnedStore owned(1 << 16);
  owned.store->set(1, Buffer(500));
  const auto answer = [&](const MessageHeader& header, const Operation& operation) {
    Buffer request(100);
    Buffer reply(100);
    MessageWriter out(request, header);
    out.add(operation);
    request.resize(out.seal());
    return Responder(*owned.store).answer(request, reply);
  };
  const MessageHeader one{MessageKind::request, 0, 1};
  CHECK(answer(one, {Verb::probe, 1, 0}) == message_header_size + 1);
  CHECK_THROWS_WITH(answer(one, {Verb::set, 1, 5}), Says("do not fit"));
  CHECK_THROWS_WITH(answer(one, {Verb::get, 1, 500}), Says("do not fit"));
  CHECK_THROWS_WITH(answer(one, {Verb::get, 1, ~0U}), Says("limit"));
  CHECK_THROWS_WITH(answer(one, {Verb::del, 1, 1}), Says("limit"));
  CHECK_THROWS_WITH(answer({MessageKind::request, 0, 2}, {}), Says("do not fit"));
  CHECK_THROWS_WITH(answer({MessageKind::request, 0, 0}, {}), Says("stray"));
  CHECK_THROWS_WITH(answer({MessageKind::request, 9, 1}, {}), Says("request 9 came when 0 was due"));
  CHECK_THROWS_WITH(answer({MessageKind::reply, 0, 1}, {}), Says("not a request"));
}

TEST_CASE("a greeting survives the wire, but not a flipped bit or a cut") {
  const Buffer bytes = encode_greeting(sound_greeting());
  CHECK(decode_greeting(bytes) == sound_greeting());
  CHECK(decode_greeting(encode_greeting({.refusal = "no"})).refusal == "no");
  for (size_t at = 0; at < bytes.size(); ++at) {
    Buffer damaged = bytes;
    damaged[at] ^= 4;
    CHECK_THROWS_AS(decode_greeting(damaged), WireError);
    CHECK_THROWS_AS(decode_greeting(Bytes(bytes).first(at)), WireError);
  }
}

TEST_CASE("a greeting beyond the limits is refused") {
  const auto decode_with = [](void (*change)(Greeting&)) {
    Greeting greeting = sound_greeting();
    change(greeting);
    return decode_greeting(encode_greeting(greeting));
  };
  CHECK_THROWS_WITH(decode_with([](Greeting& g) { g.window.depth = 0; }), Says("depth"));
  CHECK_THROWS_WITH(decode_with([](Greeting& g) { g.window.message_size = ~0U; }), Says("message size"));
  CHECK_THROWS_WITH(decode_with([](Greeting& g) { g.window.message_size = 15; }), Says("message size"));
  CHECK_THROWS_WITH(decode_with([](Greeting& g) { g.address.mtu = 1500; }), Says("MTU"));
  CHECK_THROWS_WITH(decode_with([](Greeting& g) { g.address.queue_pair = 1; }), Says("queue pair"));
}
