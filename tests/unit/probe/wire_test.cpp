#include <algorithm>
#include <random>

#include "rdmaprobe/rank/arrival_log.hpp"
#include "rdmaprobe/wire/sealed_stream.hpp"
#include "unit/catch.hpp"

namespace rdmakit::probe {
namespace {

struct Conversation {
  Conversation(std::string_view ranks_secret, std::string_view leaders_secret)
      : rank(SealedStream::End::rank, key_of_secret(ranks_secret)),
        leader(SealedStream::End::leader, key_of_secret(leaders_secret)) {
    rank.send(Hello{.rank = 3, .name = "gpu-secretive"});
  }

  std::optional<Message> deliver(SealedStream& from, SealedStream& to) {
    std::ranges::copy(from.outgoing(), std::back_inserter(overheard));
    to.feed(std::exchange(from.outgoing(), {}));
    return to.next();
  }
  void open() {
    deliver(rank, leader);
    deliver(leader, rank);
  }

  SealedStream rank;
  SealedStream leader;
  std::string overheard;
};

}  // namespace

TEST_CASE("only the same secret opens a stream, and nothing can be read from it") {
  Conversation same("hunter2hunter2", "hunter2hunter2");
  same.open();
  CHECK(std::get<Hello>(same.deliver(same.rank, same.leader).value()).name == "gpu-secretive");
  CHECK((same.overheard.find("hunter2") == std::string::npos &&
         same.overheard.find("secretive") == std::string::npos));

  Conversation other("hunter2hunter2", "hunter2hunter3");
  other.open();
  CHECK_THROWS_AS(other.deliver(other.rank, other.leader), net::WireError);
  CHECK(!other.leader.is_proved());
}

TEST_CASE("a message that is changed, repeated or from another run is refused") {
  Conversation first("token", "token");
  const std::vector<uint8_t> opening = first.rank.outgoing();
  first.open();
  const std::vector<uint8_t> hello = first.rank.outgoing();
  SECTION("changed") {
    first.rank.outgoing().back() ^= 1;
    CHECK_THROWS_AS(first.deliver(first.rank, first.leader), net::WireError);
  }
  SECTION("repeated") {
    first.deliver(first.rank, first.leader);
    first.leader.feed(hello);
    CHECK_THROWS_AS(first.leader.next(), net::WireError);
  }
  SECTION("replayed") {
    SealedStream later(SealedStream::End::leader, key_of_secret("token"));
    later.feed(opening);
    later.feed(hello);
    CHECK_THROWS_AS(later.next(), net::WireError);
  }
}

TEST_CASE("a message that is cut anywhere is refused") {
  const std::vector<uint8_t> bytes = encode(Prepare{7, {{.id = 9, .to = {.mtu = 4096, .queue_pair = 17}}}});
  CHECK(std::get<Prepare>(decode(bytes)).flows.at(0).to.queue_pair == 17);
  for (size_t length = 0; length < bytes.size(); ++length)
    CHECK_THROWS_AS(decode(net::Bytes(bytes).first(length)), net::WireError);
}

TEST_CASE("probes that meet a full queue are not lost, and those that the network drops are") {
  std::mt19937 random(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (unsigned round = 0; round < 200; ++round) {
    constexpr uint32_t count = 100;
    const auto stall = static_cast<uint32_t>(random() % count);
    const auto resume = static_cast<uint32_t>(stall + 1 + random() % count);
    const bool drops_large = round % 2 == 1;
    ArrivalLog log;
    for (uint32_t number = 0; number < count; ++number) {
      if (number == stall) log.note_overflow();
      if ((number < stall || number >= resume) && !(drops_large && size_of_probe(number) == large_probe))
        log.add({1, number});
    }
    const HeardOnAdapter heard = log.account();
    const FlowTally tally = tally_of(
        {count / 2, count / 2}, heard.flows.empty() ? nullptr : heard.flows.data(), heard.has_overflowed);
    CAPTURE(stall, resume, drops_large);
    CHECK(tally.lost == CountBySize{0, drops_large ? tally.sent[large_probe] : 0});
    CHECK(tally.all_sent() + tally.unjudged == count);
    CHECK(tally.unjudged <= std::min(resume, count) - stall + 2);
  }
}

}  // namespace rdmakit::probe
