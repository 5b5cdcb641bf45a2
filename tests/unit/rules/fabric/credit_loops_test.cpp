#include "model/fabric/paths.hpp"
#include "unit/rules/fabric/built_scene.hpp"

namespace rdmakit::testing {
namespace {

/// Four switches in a ring, each with a host.
struct RingScene : BuiltScene {
  static constexpr size_t size = 4;
  static constexpr PortNumber onward = 1;
  static constexpr PortNumber back = 2;
  static constexpr PortNumber to_host = 3;

  /// Without `goes_round`, no route crosses the cable between the last switch and the first.
  void route(bool goes_round) {
    constexpr LinkRate rate{4, LinkSpeed::hdr};
    std::vector<NodeRef> ring;
    for (size_t index = 0; index < size; ++index) {
      ring.push_back(add(NodeType::switch_, fmt::format("ring{}", index)));
      cable(ring.back(), to_host, add(NodeType::ca, fmt::format("node{} mlx5_0", index)), 1, rate);
    }
    const auto tables = std::make_shared<ForwardingTables>();
    for (size_t at = 0; at < size; ++at) {
      cable(ring[at], onward, ring[(at + 1) % size], back, rate);
      ForwardingTables::Block block{};
      for (size_t to = 0; to < size; ++to)
        block.at(ring[to].port(to_host).peer()->lid.value_or(0)) = to == at                ? to_host
                                                                   : goes_round || to > at ? onward
                                                                                           : back;
      tables->set_top(ring[at], ForwardingTables::block_size - 1);
      tables->set_block(ring[at], 0, block);
    }
    builder.sweep().routed = {all_adapters(builder.topology()), all_adapters(builder.topology())};
    builder.sweep().tables = tables;
  }
};

}  // namespace

TEST_CASE("fabric rules: credit loops") {
  check_family<RingScene>(credit_loops_family,
                          {{"credit_loop", Severity::warning, [](RingScene& s) { s.route(true); },
                            [](RingScene& s) { s.route(false); }}});
}

}  // namespace rdmakit::testing
