#include "ibkv/server/session.hpp"

#include "base/humanize.hpp"
#include "base/text.hpp"

namespace rdmakit::kv {
namespace {

Patience patience_with_clients(const ServerOptions& options) {
  if (options.idle_timeout == Seconds::zero()) return std::nullopt;
  return std::chrono::ceil<std::chrono::milliseconds>(options.idle_timeout);
}

}  // namespace

Session::Session(Service& service, Socket socket, size_t seat)
    : service_(service), socket_(std::move(socket)), seat_(seat), responder_(service.store), thread_([this] {
        run();
      }) {}

Session::~Session() {
  stopping_ = true;
  socket_.stop_reading();
  thread_.join();
}

void Session::run() noexcept {
  std::string ending;
  try {
    ending = converse();
  } catch (const std::bad_alloc&) {
    ending = "no memory";
  }
  service_.buffer_bytes -= buffer_bytes_;
  socket_.hang_up();
  finished_ = true;
  service_.log(ending);
}

/// Returns the line that says how it ended.
std::string Session::converse() {
  const std::string client = to_string(socket_.peer());
  bool greeted = false;
  std::string cause;
  try {
    pin_this_thread(service_.options.cpus, seat_);
    const Connection connection =
        greet_client(socket_, service_.options.link, patience_with_clients(service_.options),
                     [this](size_t bytes) { reserve_buffers(bytes); });
    greeted = true;
    serve(*connection.channel);
  } catch (const TimedOut& error) {
    cause = greeted ? fmt::format("the client sent no request for {}, which is the server's --idle-timeout",
                                  human_duration(service_.options.idle_timeout))
                    : error.what();
  } catch (const std::exception& error) {
    cause = error.what();
  }
  if (stopping_) cause = "the server is stopping";
  if (!greeted) return fmt::format("refused {}: {}", client, cause);

  std::string work = counted(responder_.operations(), "operation");
  if (responder_.damaged_requests() > 0)
    work += " and " + counted(responder_.damaged_requests(), "damaged request");
  if (cause.empty()) return fmt::format("{} finished after {}", client, work);
  if (service_.options.link.transport == Transport::rdma) dismiss_client(socket_, cause);
  return fmt::format("lost {} after {}: {}", client, work, cause);
}

void Session::reserve_buffers(size_t bytes) {
  const uint64_t limit = service_.options.buffer_memory;
  uint64_t used = service_.buffer_bytes;
  do {
    if (bytes > limit - used) {
      throw Failure("the connection needs {} of buffers, and {} of the server's --buffer-memory is left",
                    human_bytes(static_cast<double>(bytes)), human_bytes(static_cast<double>(limit - used)));
    }
  } while (!service_.buffer_bytes.compare_exchange_weak(used, used + bytes));
  buffer_bytes_ = bytes;
}

void Session::serve(Channel& channel) {
  while (!stopping_.load(std::memory_order_relaxed)) {
    const auto requests = next_requests(channel);
    if (requests.empty()) return;
    for (const Bytes request : requests) channel.send(responder_.answer(request, channel.send_buffer()));
  }
}

std::span<const Bytes> Session::next_requests(Channel& channel) {
  try {
    return channel.receive();
  } catch (const WireError&) {
    // The stream is lost, but the client should learn that damage was the cause.
    channel.send(responder_.notify_damage(channel.send_buffer()));
    channel.flush();
    throw;
  }
}

}  // namespace rdmakit::kv
