#pragma once

#include <array>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "model/probe/probe.hpp"
#include "net/address.hpp"
#include "net/bytes.hpp"

// What the leader and a rank tell each other. The leader asks, and each rank answers once. All ranks of a run
// have the same release, so nothing here is frozen.
namespace rdmakit::probe {

using net::RdmaAddress;

constexpr uint32_t most_ranks = 16'384;
constexpr size_t most_adapters_of_a_rank = 64;
/// The place of an adapter in its rank's Hello.
using LocalAdapter = uint8_t;

struct Offer {
  std::string device;
  uint32_t port = 1;
  std::string network;
  std::string address_text;
  uint32_t mbps = 0;
  std::string obstacle;
  RdmaAddress address;
  auto members() { return std::tie(device, port, network, address_text, mbps, obstacle, address); }
};

struct Hello {
  uint32_t rank = 0;
  uint32_t ranks = 0;
  std::string name;
  bool may_cross_rails = true;
  std::vector<Offer> offers;
  std::vector<std::string> problems;
  auto members() { return std::tie(rank, ranks, name, may_cross_rails, offers, problems); }
};

/// The leader is still there. It takes no answer.
struct Wait {
  static auto members() { return std::tie(); }
};

/// The run is over, or with a reason, over for this rank.
struct Bye {
  std::string reason;
  auto members() { return std::tie(reason); }
};

struct Done {
  std::vector<std::string> problems;
  auto members() { return std::tie(problems); }
};

struct FlowOrder {
  uint32_t id = 0;
  LocalAdapter adapter = 0;
  RdmaAddress to;
  // For a trace.
  uint8_t routers = 0;
  bool tries_full_size = false;
  auto members() { return std::tie(id, adapter, to, routers, tries_full_size); }
};

/// Answered by Done.
struct Prepare {
  uint64_t token = 0;  ///< Marks this pass's probes.
  std::vector<FlowOrder> flows;
  auto members() { return std::tie(token, flows); }
};

/// Answered by Sent. A host that is too busy to send the fewest probes in time goes on for a while.
struct Send {
  uint32_t milliseconds = 0;
  uint32_t fewest_probes = 0;
  uint32_t more_milliseconds = 0;
  auto members() { return std::tie(milliseconds, fewest_probes, more_milliseconds); }
};

struct SentOnFlow {
  CountBySize counts{};
  bool was_held_back = false;  ///< See ProbeFlow.
  auto members() { return std::tie(counts, was_held_back); }
};

struct Sent {
  std::vector<SentOnFlow> flows;  ///< For each flow of Prepare.
  auto members() { return std::tie(flows); }
};

/// All have sent. Answered by Heard.
struct Collect {
  static auto members() { return std::tie(); }
};

struct Arrivals {
  uint32_t id = 0;
  CountBySize received{};
  CountBySize excused{};  ///< They may have met a full queue.
  uint32_t next_number = 0;
  bool rest_is_excused = false;
  uint64_t delay_ns = 0;  ///< Two's complement.
  uint64_t slack_ns = 0;
  uint8_t hop_limit = 0;  ///< What was left of it, or 0.
  auto members() {
    return std::tie(id, received, excused, next_number, rest_is_excused, delay_ns, slack_ns, hop_limit);
  }
};

struct HeardOnAdapter {
  bool has_overflowed = false;
  std::vector<Arrivals> flows;
  auto members() { return std::tie(has_overflowed, flows); }
};

struct Heard {
  std::vector<HeardOnAdapter> adapters;
  auto members() { return std::tie(adapters); }
};

/// Answered by Traced.
struct Trace {
  std::vector<FlowOrder> flows;
  auto members() { return std::tie(flows); }
};

struct TracedFlow {
  std::vector<std::string> hops;  ///< None if it could not be traced.
  bool is_too_large = false;      ///< A router has said that of the full size.
  auto members() { return std::tie(hops, is_too_large); }
};

struct Traced {
  std::vector<TracedFlow> flows;
  auto members() { return std::tie(flows); }
};

struct LoadOrder {
  LocalAdapter adapter = 0;
  bool writes = false;
  uint64_t seed = 0;
  auto members() { return std::tie(adapter, writes, seed); }
};

/// Answered by LoadEnds, and the partners' LoadEnds by Done.
struct OpenLoad {
  std::vector<LoadOrder> orders;
  auto members() { return std::tie(orders); }
};

struct LoadEnd {
  RdmaAddress address;  ///< Without a queue pair if this end could not be opened.
  uint64_t memory = 0;
  uint32_t key = 0;
  auto members() { return std::tie(address, memory, key); }
};

struct LoadEnds {
  std::vector<LoadEnd> ends;  ///< For each order.
  auto members() { return std::tie(ends); }
};

/// Answered by Written.
struct Write {
  uint32_t milliseconds = 0;
  auto members() { return std::tie(milliseconds); }
};

struct LoadResult {
  uint64_t bytes = 0;  ///< Written, or verified.
  uint64_t nanoseconds = 0;
  bool is_corrupt = false;
  std::string error;
  auto members() { return std::tie(bytes, nanoseconds, is_corrupt, error); }
};

struct Written {
  std::vector<LoadResult> results;  ///< For each order.
  auto members() { return std::tie(results); }
};

/// Answered by Errors, with what has risen since the last time.
struct ReadErrors {
  static auto members() { return std::tie(); }
};

struct AdapterErrors {
  LocalAdapter adapter = 0;
  uint8_t severity = 0;
  std::string evidence;
  auto members() { return std::tie(adapter, severity, evidence); }
};

struct Errors {
  std::vector<AdapterErrors> risen;
  std::vector<std::string> problems;
  auto members() { return std::tie(risen, problems); }
};

using Message = std::variant<Hello, Wait, Bye, Done, Prepare, Send, Sent, Collect, Heard, Trace, Traced,
                             OpenLoad, LoadEnds, Write, Written, ReadErrors, Errors>;

std::vector<uint8_t> encode(Message message);
/// Throws WireError.
Message decode(net::Bytes bytes);

}  // namespace rdmakit::probe
