#include "analysis/shape/usual_rates.hpp"

#include "base/hostlist.hpp"
#include "model/fabric/hosts.hpp"
#include "model/fabric/naming.hpp"
#include "model/fabric/physical.hpp"

namespace rdmakit {

bool RateComparison::add(LinkRate own, LinkRate other, size_t links) {
  count += links;
  if (own.width > other.width || own.speed > other.speed || own == other) return false;
  better += links;
  if (other.gbps() > best.gbps()) best = other;
  return true;
}

UsualRates::Siblings UsualRates::on_switch(PortRef port, LinkRate rate) {
  Siblings siblings{{.best = rate}};
  const NodeRef model = port.peer().node();
  const auto kind_of = [](NodeRef node) { return kind_of_name(host_of(*node).value_or("")); };
  for (const PortRef other : port.node().ports()) {
    if (other == port || !other.peer() || !other->rate || !takes_a_cable(other)) continue;
    const NodeRef far = other.peer().node();
    const bool other_model = far->device_id && model->device_id && far->device_id != model->device_id;
    siblings.has_two_lanes = siblings.has_two_lanes || other->rate->width == 2;
    if (far->type != model->type || other_model || !siblings.add(rate, *other->rate)) continue;
    siblings.better_in_parallel = siblings.better_in_parallel || far == model;
    siblings.better_of_its_kind = siblings.better_of_its_kind || kind_of(far) == kind_of(model);
  }
  return siblings;
}

RateComparison UsualRates::on_host(PortRef adapter, LinkRate rate) const {
  RateComparison rails{.best = rate};
  for (const PortRef rail : facts_.rails_of(adapter.node())) {
    const auto other = link_of(rail).rate();
    // A storage fabric may well be slower.
    const bool is_alike = rail->subnet == adapter->subnet &&
                          rail.node()->device_id == adapter.node()->device_id &&
                          rail.peer().node()->device_id == adapter.peer().node()->device_id;
    if (rail != adapter && other && is_alike) rails.add(rate, *other);
  }
  return rails;
}

std::optional<UsualRates::Models> UsualRates::models_of(const Link& link) {
  const uint16_t near = link.near.node()->device_id.value_or(0);
  const uint16_t far = link.far.node()->device_id.value_or(0);
  if (near == 0 || far == 0) return std::nullopt;
  if (link.far.node()->is_switch())
    return Models(std::min(near, far), std::max(near, far), link.near->subnet);
  // Cards of several rates share a model's number, and storage often has the slower ones.
  const auto host = host_of(*link.far.node());
  return host ? std::optional(Models(
                    near, far,
                    fmt::format("{} {} {}", kind_of_name(*host), rail_name(link.far), link.far->subnet)))
              : std::nullopt;
}

void UsualRates::count_links() {
  for (const PortRef port : facts_.sweep.topology->ports()) {
    if (!port.peer() || port.peer() < port) continue;
    const Link each = link_of(port);
    const auto models = models_of(each);
    if (const auto its = each.rate(); its && models)
      by_models_[*models].add(std::pair(its->width, its->speed));
  }
}

RateComparison UsualRates::on_fabric(const Link& link, LinkRate rate) {
  if (!std::exchange(has_counted_, true)) count_links();
  RateComparison all{.best = rate};
  if (const auto models = models_of(link)) {
    for (const auto& [other, links] : by_models_[*models].counts())
      all.add(rate, {other.first, other.second}, links);
  }
  return all;
}

}  // namespace rdmakit
