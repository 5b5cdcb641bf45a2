#include "unit/mad/scripted_fabric.hpp"

#include <algorithm>
#include <utility>

namespace rdmakit::testing {
namespace {

using namespace std::chrono_literals;
using Node = ScriptedFabric::Node;

void put(std::span<uint8_t> data, size_t offset, size_t length, uint64_t value) {
  for (size_t i = length; i-- > 0; value >>= 8) data[offset + i] = static_cast<uint8_t>(value);
}

void write_port_info(std::span<uint8_t> data, const Node& node, PortNumber number) {
  const auto& port = node.ports.at(number);
  const bool up = port.peer != nullptr || number == 0;
  if (node.type != NodeType::switch_ || number == 0) {
    put(data, 16, 2, port.lid);
    put(data, 20, 4, 0xc000);  // Extended speeds, and CapabilityMask2.
    put(data, 60, 2, 0x1800);  // Second speed extension, and XDR.
  }
  data[29] = data[31] = 2;  // 4X
  data[30] = 0x13;
  data[32] = up ? 0x74 : 0x71;
  data[33] = up ? 0x50 : 0x20;
  data[35] = 0x47;
  data[62] = 0x47;  // HDR
  data[63] = 0x07;
  for (const auto& [offset, value] : port.port_info_bytes) data[offset] = value;
}

void answer_smp(std::span<uint8_t> data, uint16_t attribute, PortNumber modifier, const Node& node,
                PortNumber entry) {
  if (attribute == 0x10) std::copy(node.name.begin(), node.name.end(), data.begin());
  if (attribute == 0x12) data[16] = node.enhanced_port_0 ? 0x08 : 0;
  if (attribute == 0x15) write_port_info(data, node, modifier);
  if (attribute == 0xff90) data[11] = data[15] = node.fdr10 ? 1 : 0;
  if (attribute != 0x11) return;
  data[2] = static_cast<uint8_t>(node.type);
  data[3] = static_cast<uint8_t>(node.ports.size() - 1);
  put(data, 12, 8, node.guid);
  put(data, 20, 8, node.guid + (node.type == NodeType::switch_ ? 0 : entry));
  put(data, 30, 2, node.device_id);
  data[36] = entry;
  put(data, 37, 3, 0x02c9);
}

void answer_counters(std::span<uint8_t> data, uint16_t attribute, const Node& node) {
  const auto& port = node.ports.at(data[1]);
  if (attribute == 0x01) {
    put(data, 2, 2, node.pma_mask);
    put(data, 4, 4, node.pma_mask_2 << 5 | 18);
  } else if (attribute == 0x12) {
    put(data, 4, 2, std::min<uint64_t>(port.symbol_errors, 0xffff));
    data[7] = port.link_downs;
    put(data, 24, 4, std::min<uint64_t>(port.xmit_data, 0xffffffff));
  } else if (attribute == 0x1d) {
    put(data, 8, 8, port.xmit_data);
    if (node.pma_mask_2 != 0) put(data, 72, 8, port.wide_symbol_errors.value_or(port.symbol_errors));
  }
}

}  // namespace

void ScriptedFabric::Exchange::time_out() {
  ReceivedMad header{.length = 24, .timed_out = true};
  std::copy_n(request.begin(), header.length, header.bytes.begin());
  replies = {{0ms, header}};
}

void ScriptedFabric::Exchange::answer_status(uint8_t status) {
  MadBytes& reply = replies.at(0).second.bytes;
  reply[5] = status;
  std::fill(reply.begin() + 64, reply.end(), 0);
}

class ScriptedFabric::Transport : public MadTransport {
 public:
  explicit Transport(ScriptedFabric& fabric) : fabric_(fabric) {}

  bool send(const MadBytes& mad, const MadAddress& to, std::chrono::milliseconds timeout) override {
    Exchange exchange = fabric_.serve(mad, to);
    if (fabric_.script) fabric_.script(exchange);
    if (!exchange.leaves) return false;
    // The kernel reports a timeout when it ends, and drops a reply that comes later.
    if (!exchange.replies.empty() && exchange.replies[0].first > timeout) exchange.time_out();
    if (!exchange.replies.empty() && exchange.replies[0].second.timed_out)
      exchange.replies[0].first = timeout;
    for (const auto& [delay, reply] : exchange.replies) arriving_.emplace(fabric_.now + delay, reply);
    fabric_.log.push_back(std::move(exchange));
    return true;
  }
  std::optional<ReceivedMad> receive(std::chrono::milliseconds wait) override {
    if (arriving_.empty() || arriving_.begin()->first > fabric_.now + wait) {
      fabric_.now += wait;
      return std::nullopt;
    }
    fabric_.now = std::max(fabric_.now, arriving_.begin()->first);
    return arriving_.extract(arriving_.begin()).mapped();
  }
  std::optional<Guid> port_guid() const override { return fabric_.nodes.front().guid + 1; }
  SteadyTime now() const override { return fabric_.now; }

 private:
  ScriptedFabric& fabric_;
  std::multimap<SteadyTime, ReceivedMad> arriving_;
};

Node& ScriptedFabric::add(NodeType type, const std::string& name, PortNumber ports) {
  nodes.push_back({0x1000 * (nodes.size() + 1), type, name, std::vector<Port>(ports + 1U)});
  Node& node = nodes.back();
  for (size_t number = 0; number <= ports; ++number) {
    if ((type == NodeType::switch_) == (number == 0)) node.ports[number].lid = last_lid_ += 4;
    node.ports[number].symbol_errors = nodes.size() * 100 + number;
    node.ports[number].xmit_data = (node.guid << 24) + number;
  }
  return node;
}

void ScriptedFabric::cable(Node& a, PortNumber a_port, Node& b, PortNumber b_port) {
  a.ports.at(a_port).peer = &b;
  a.ports.at(a_port).peer_port = b_port;
  b.ports.at(b_port).peer = &a;
  b.ports.at(b_port).peer_port = a_port;
}

void ScriptedFabric::unplug(Node& node, PortNumber port) {
  Port& end = node.ports.at(port);
  std::exchange(end.peer, nullptr)->ports.at(end.peer_port).peer = nullptr;
}

LiveSource ScriptedFabric::connect(const MadOptions& options) {
  return LiveSource({[this](Data) { return std::make_unique<Transport>(*this); }, options});
}

std::pair<Node*, PortNumber> ScriptedFabric::find_target(const MadBytes& request, const MadAddress& to) {
  if (request[1] != 0x81) {
    for (Node& node : nodes) {
      for (size_t number = 0; number < node.ports.size(); ++number) {
        const bool is_reachable = number == 0 || node.ports[number].peer != nullptr;
        if (node.ports[number].lid == to.lid && is_reachable) return {&node, static_cast<PortNumber>(number)};
      }
    }
    return {nullptr, 0};
  }
  std::pair<Node*, PortNumber> at{&nodes.front(), nodes.front().type == NodeType::switch_ ? 0 : 1};
  for (size_t hop = 1; hop <= request[7] && at.first != nullptr; ++hop) {
    if (hop > 1 && at.first->type != NodeType::switch_) return {nullptr, 0};
    const Port& exit = at.first->ports.at(request[128 + hop]);
    at = {exit.peer, exit.peer_port};
  }
  return at;
}

ScriptedFabric::Exchange ScriptedFabric::serve(const MadBytes& request, const MadAddress& to) {
  const auto [node, entry] = find_target(request, to);
  Exchange exchange{request, to, node};
  if (node == nullptr ||
      (!exchange.is_counter_query() && node->m_key != 0 && node->m_key != field(request, IB_MAD_MKEY_F))) {
    exchange.time_out();
    return exchange;
  }
  ReceivedMad reply{request, request.size()};
  reply.bytes[3] = 0x81;
  if (request[1] == 0x81) reply.bytes[4] = 0x80;  // The direction bit.
  put(reply.bytes, 8, 4, 0xabcd1234);             // The kernel's half of the transaction ID.
  const auto data = std::span(reply.bytes).subspan(64);
  if (exchange.is_counter_query()) {
    answer_counters(data, exchange.attribute(), *node);
  } else {
    answer_smp(data, exchange.attribute(), request[23], *node, entry);
  }
  exchange.replies = {{300us, reply}};
  if (node->service_time > 0us) {
    node->busy_until = std::max(now, node->busy_until) + node->service_time;
    exchange.replies[0].first = std::chrono::ceil<std::chrono::microseconds>(node->busy_until - now);
  }
  return exchange;
}

}  // namespace rdmakit::testing
