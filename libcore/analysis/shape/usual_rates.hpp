#pragma once

#include "analysis/consensus.hpp"
#include "analysis/fabric/facts.hpp"

namespace rdmakit {

/// How a link's rate compares with those of some links like it.
struct RateComparison {
  size_t count = 0;
  size_t better = 0;
  LinkRate best;

  /// Returns whether those are better.
  bool add(LinkRate own, LinkRate other, size_t links = 1);
};

/// Finds the links that should run at the same rate as another.
class UsualRates {
 public:
  explicit UsualRates(const Facts& facts) : facts_(facts) {}

  struct Siblings : RateComparison {
    bool better_in_parallel = false;  ///< One of the better ones joins the same two nodes.
    bool better_of_its_kind = false;  ///< One of them leads to a switch, or to a host that is named alike.
    bool has_two_lanes = false;  ///< Any other link of the switch has, as the two halves of a split port do.
  };
  /// The other cables from the port's switch to the same model of node.
  static Siblings on_switch(PortRef port, LinkRate rate);
  /// The links of the same host's other adapters of that model, on the same subnet.
  RateComparison on_host(PortRef adapter, LinkRate rate) const;
  /// All links between the same two models, and to the same adapter of the same kind of host. None if a model
  /// is not known.
  RateComparison on_fabric(const Link& link, LinkRate rate);

 private:
  using Models = std::tuple<uint16_t, uint16_t, std::string>;
  static std::optional<Models> models_of(const Link& link);
  void count_links();

  const Facts& facts_;
  /// Counted when they are first needed.
  std::map<Models, Consensus<std::pair<uint8_t, LinkSpeed>>> by_models_;
  bool has_counted_ = false;
};

}  // namespace rdmakit
