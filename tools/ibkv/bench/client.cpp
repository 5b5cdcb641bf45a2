#include "ibkv/bench/client.hpp"

namespace rdmakit::kv {

Client::Client(const ClientOptions& options, const std::vector<Route>& routes, Window window)
    : batch_(options.batch),
      patience_(options.link.timeout),
      socket_(dial(options.server, options.link.timeout)),
      connection_(greet_server(socket_, options.link, routes, window, options.service)),
      requester_(options.depth, options.batch) {}

Client::~Client() {
  if (!failed_) say_goodbye(socket_);
}

Leg Client::run(OperationStream stream, const Limit& limit, std::atomic<bool>& stop) {
  Leg leg;
  leg.start = leg.end = SteadyClock::now();
  try {
    exchange(stream, limit, stop, leg);
  } catch (const Failure& error) {
    leg.failure = error.what();
    failed_ = true;
    stop = true;
  }
  return leg;
}

void Client::keep_alive(Leg& leg) {
  if (failed_) return;
  Leg unmeasured;
  try {
    Channel& channel = *connection_.channel;
    OperationStream unused({}, {});
    channel.send(requester_.write_request(channel.send_buffer(), unused, 0));
    requester_.mark_sent(SteadyClock::now());
    collect_replies(unmeasured);
  } catch (const Failure& error) {
    if (leg.failure.empty()) leg.failure = error.what();
    failed_ = true;
  }
  // It has no operations, but damage to it must still fail the run.
  if (const std::string& damage = unmeasured.tally.first_corruption; !damage.empty())
    leg.tally.add_corruption(1, damage);
}

void Client::exchange(OperationStream& stream, const Limit& limit, const std::atomic<bool>& stop, Leg& leg) {
  Channel& channel = *connection_.channel;
  const SteadyTime finish = limit.duration ? leg.start + steady_duration(*limit.duration) : SteadyTime::max();
  const uint64_t earlier_ops = ops_completed();
  for (uint64_t unsent = limit.ops;;) {
    if (leg.end >= finish || stop.load(std::memory_order_relaxed)) unsent = 0;
    while (unsent > 0 && requester_.has_room()) {
      const size_t count = std::min<uint64_t>(unsent, batch_);
      channel.send(requester_.write_request(channel.send_buffer(), stream, count));
      unsent -= count;
    }
    if (requester_.in_flight() == 0) return;
    requester_.mark_sent(SteadyClock::now());
    collect_replies(leg);
    ops_completed_.store(earlier_ops + leg.tally.ops(), std::memory_order_relaxed);
  }
}

void Client::collect_replies(Leg& leg) {
  std::span<const Bytes> replies;
  try {
    replies = connection_.channel->receive();
  } catch (const WireError& error) {
    requester_.lose_reply(fmt::format("on the way from the server, {}", error.what()), leg.tally);
    throw;
  }
  if (replies.empty()) throw Failure("it reports that {}", read_dismissal(socket_, patience_));
  leg.end = SteadyClock::now();
  for (const Bytes reply : replies) requester_.check_reply(reply, leg.end, leg.tally);
}

}  // namespace rdmakit::kv
