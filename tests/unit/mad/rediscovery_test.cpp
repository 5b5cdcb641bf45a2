#include <random>

#include "unit/mad/star.hpp"
#include "unit/same_sweep.hpp"

namespace rdmakit::testing {
namespace {

/// Three leaves under two spines, with spare ports, to which things happen as they would to hardware.
struct Changing : ScriptedFabric {
  explicit Changing(unsigned seed = 0) : random(seed) {
    add(NodeType::ca, "self", 1);
    for (int index = 0; index < 5; ++index)
      switches.push_back(&add(NodeType::switch_, fmt::format("switch{}", index), 10));
    cable(nodes[0], 1, *switches[0], 1);
    for (size_t leaf = 0; leaf < 3; ++leaf) {
      for (size_t spine = 3; spine < 5; ++spine) plug(*switches[leaf], *switches[spine]);
      for (int host = 0; host < 3; ++host) plug(*switches[leaf], new_adapter());
    }
    plug(*switches[1], nodes.back());
  }

  Node& new_adapter() { return add(NodeType::ca, fmt::format("host{}", nodes.size()), 2); }
  static PortNumber free_port(const Node& node) {
    for (size_t number = 1; number < node.ports.size(); ++number) {
      if (node.ports[number].peer == nullptr) return static_cast<PortNumber>(number);
    }
    return 0;
  }
  static void plug(Node& a, Node& b) {
    if (&a != &b && free_port(a) != 0 && free_port(b) != 0) cable(a, free_port(a), b, free_port(b));
  }
  static void bounce(Port& end) {
    for (Port* port : {&end, &end.peer->ports[end.peer_port]})
      port->link_downs = static_cast<uint8_t>(std::min(port->link_downs + 1, 255));
  }
  Node& any_switch() { return *switches[random() % switches.size()]; }

  void change_something() {
    Node& node = any_switch();
    const auto number = static_cast<PortNumber>(2 + random() % 9);
    Port& port = node.ports[number];
    const auto lot = random() % 8;
    if (lot == 0) return plug(node, new_adapter());
    if (lot == 1) return plug(node, any_switch());
    if (port.peer == nullptr) return;
    Node& far = *port.peer;
    Port& far_end = far.ports[port.peer_port];
    if (lot == 2) return swap_lids(far.type == NodeType::ca ? far_end : far.ports[0]);
    if (lot == 3) {
      // A stuck counter, behind which the cable is retrained.
      port.link_downs = far_end.link_downs = 255;
    }
    bounce(port);
    if (lot == 3 || lot == 4) {
      port.port_info_bytes[31] = far_end.port_info_bytes[31] = static_cast<uint8_t>(1 + random() % 2);
      return;
    }
    port.port_info_bytes.clear();
    far_end.port_info_bytes.clear();
    const PortNumber far_number = port.peer_port;
    unplug(node, number);
    if (lot == 5) plug(any_switch(), far);
    if (lot == 6 && far.type == NodeType::ca) {
      Node& replacement = new_adapter();
      std::swap(replacement.ports[far_number].lid, far_end.lid);
      cable(node, number, replacement, far_number);
    }
  }
  void swap_lids(Port& holder) {
    Node& other = nodes[1 + random() % (nodes.size() - 1)];
    std::swap(holder.lid, other.ports[other.type == NodeType::ca ? 1 : 0].lid);
  }

  Sweep sweep_after(const Sweep& earlier, uint64_t turn) {
    log.clear();
    return connect().read({.earlier = &earlier, .turn = turn});
  }
  ptrdiff_t smps() const {
    return std::count_if(log.begin(), log.end(),
                         [](const Exchange& each) { return !each.is_counter_query(); });
  }

  std::mt19937 random;
  std::vector<Node*> switches;
};

std::string timeless(Sweep sweep) {
  sweep.set_time(WallTime());
  return snapshot_text(sweep);
}

}  // namespace

TEST_CASE("a sweep that builds on the last one equals a full one, whatever has changed") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Changing fabric(seed);
    Sweep last = fabric.sweep();
    for (uint64_t turn = 0; turn < 8; ++turn) {
      for (auto changes = fabric.random() % 4; changes > 0; --changes) fabric.change_something();
      last = fabric.sweep_after(last, turn);
      INFO("seed " << seed << ", turn " << turn);
      check_values(last, fabric);
      REQUIRE(timeless(last) == timeless(fabric.sweep()));
    }
  }
}

TEST_CASE_METHOD(Changing, "what no counter shows is seen within ten sweeps, which ask far less") {
  Sweep last = sweep();
  const ptrdiff_t in_full = smps();
  for (Node& node : nodes) node.name += " renamed";
  for (Port* end : {&switches[2]->ports[2], &switches[4]->ports[3]}) end->port_info_bytes[31] = 1;
  ptrdiff_t asked = 0;
  for (uint64_t turn = 0; turn < 10; ++turn) {
    last = sweep_after(last, turn);
    asked += smps();
  }
  CHECK(timeless(last) == timeless(sweep()));
  CHECK(asked < 10 * in_full * 3 / 4);
}

TEST_CASE_METHOD(Changing, "an adapter that was replaced behind a cleared counter is noticed by its own") {
  for (uint64_t turn = 0; turn < 10; ++turn) {
    const Sweep last = sweep();
    Node& adapter = *switches[2]->ports[3].peer;
    adapter.guid += 0x10;
    adapter.ports[1].xmit_data -= 1;
    REQUIRE(timeless(sweep_after(last, turn)) == timeless(sweep()));
  }
}

}  // namespace rdmakit::testing
