#include "source/mad/rate_surveyor.hpp"

#include <algorithm>

#include "model/fabric/links.hpp"

namespace rdmakit {
namespace {

/// The survey may take as long again as the sweep did, or this.
constexpr std::chrono::seconds least_time_for_a_survey{3};

}  // namespace

RateSurveyor::RateSurveyor(MadEngine& engine, SweepBuilder& builder, const ReadPlan& plan)
    : engine_(engine),
      builder_(builder),
      survey_(plan.survey && plan.data != Data::cabling ? &*plan.survey : nullptr),
      start_(engine.now()) {
  if (plan.earlier != nullptr) turns_.emplace(*plan.earlier, plan.turn);
}

void RateSurveyor::sound_out(const PortGroup& group) {
  if (survey_ != nullptr && has_its_turn(group[0].node())) ask_in_passing(group);
}

void RateSurveyor::ask_in_passing(const PortGroup& group) {
  // The manager's node gets no query that the fabric may not know. Under ibsim, one makes OpenSM crash.
  const bool runs_manager = std::ranges::any_of(group, [](PortRef port) { return port->announces_manager; });
  if (runs_manager || !attribute::general_info.is_offered({*group[0].node()}) || !is_addressable(group))
    return;
  if (!first_asked_) first_asked_ = engine_.now();
  const Lid lid = *group[0]->lid;
  engine_.get(engine_.casual_agent(general_agent_at(MadClass::vendor, lid, engine_.options().service_level)),
              attribute::general_info, 0, [this, lid](const Reply<std::optional<GeneralInfo>>& reply) {
                if (reply.ok() || reply.declined()) replies_[lid] = reply.value;
                has_any_answered_ = has_any_answered_ || reply.value;
              });
}

bool RateSurveyor::has_its_turn(NodeRef node, uint32_t local_port) const {
  // Two neighbouring local ports may lead to one port, and the lower must be seen first.
  return !turns_ || !node->is_switch() ||
         turns_->is_due(node->guid, static_cast<PortNumber>((local_port - 1) / 2));
}

bool RateSurveyor::is_suspect(PortRef port, const PhysicalLayer& layer) const {
  static const PortReadings unread;
  return std::ranges::any_of(link_of(port).ends(), [&](PortRef end) {
    const auto readings = layer.ports.find(end.id());
    return survey_->is_suspect(builder_.sweep(), end,
                               readings != layer.ports.end() ? readings->second : unread);
  });
}

/// Counters show that a port's LID leads to it.
std::vector<PortGroup> RateSurveyor::groups_to_read() const {
  const Sweep& sweep = builder_.sweep();
  const PhysicalLayer unread;
  std::vector<PortGroup> groups = selected_port_groups(sweep);
  for (PortGroup& group : groups) {
    const NodeRef node = group[0].node();
    if (!attribute::general_info.is_offered({*node}) || !is_addressable(group)) group.clear();
    std::erase_if(group, [&](PortRef port) {
      const bool is_due = has_its_turn(node) && !port->link_is_down();
      return !takes_a_cable(port) || sweep.sample(port).empty() || !(is_due || is_suspect(port, unread));
    });
  }
  std::erase_if(groups, [](const PortGroup& group) { return group.empty(); });
  return groups;
}

/// Whether it is worth asking more.
bool RateSurveyor::is_answered() {
  // It may have been no node's turn.
  if (!first_asked_) {
    for (const PortGroup& group : selected_port_groups(builder_.sweep())) ask_in_passing(group);
  }
  if (!first_asked_) return true;
  const SteadyTime enough = *first_asked_ + engine_.options().timeout / 2;
  engine_.run([&] { return !has_any_answered_ && engine_.now() < enough; });
  return has_any_answered_;
}

void RateSurveyor::read_rates(PhysicalReader& reader, const PortGroup& group) {
  PhysicalReader::Target& target = reader.add_target(group);
  const auto is_suspect_already = [this](PortRef port) { return is_suspect(port, PhysicalLayer()); };
  if (turns_ && std::ranges::none_of(group, is_suspect_already))
    target.skips = [this, node = target.node](uint32_t local_port) {
      return !has_its_turn(node, local_port);
    };
  const auto take = [is_suspect_already, this, &reader, &target](const GeneralInfo& info) {
    if (!survey_->keeps_only_suspects) builder_.edit(target.node).uptime_seconds = info.uptime_seconds;
    target.offers_registers = info.offers_registers;
    reader.find_ports(target, [is_suspect_already, this, &reader](const RegisterPort& at) {
      if (!has_its_turn(at.port.node(), at.local_port) && !is_suspect_already(at.port)) return;
      found_.push_back(at);
      if (!at.port->link_is_down()) reader.read_bit_errors(at);
    });
  };
  const auto reply = replies_.find(*group[0]->lid);
  if (reply == replies_.end()) return reader.read_general_info(target, take);
  if (const auto& info = reply->second) take(*info);
}

void RateSurveyor::drop_sound_ports(PhysicalLayer& layer) const {
  std::vector<PortId> sound;
  for (const auto& [id, readings] : layer.ports) {
    if (!is_suspect({builder_.topology(), id}, layer)) sound.push_back(id);
  }
  for (const PortId id : sound) layer.ports.erase(id);
  layer.sound_ports = sound.size();
}

void RateSurveyor::run() {
  const auto nodes = survey_ != nullptr ? builder_.topology().nodes() : std::vector<NodeRef>();
  if (std::ranges::none_of(nodes, [](NodeRef node) { return is_by_nvidia(*node); })) return;
  MadEngine extras =
      engine_.for_extras(std::max<SteadyClock::duration>(least_time_for_a_survey, engine_.now() - start_));
  PhysicalReader reader(extras, builder_);
  PhysicalLayer& layer = reader.layer();
  if (const auto groups = groups_to_read(); !groups.empty() && is_answered()) {
    for (const PortGroup& group : groups) read_rates(reader, group);
  }
  extras.run();
  // The mode of correction decides which limits hold, so it matters only where the strictest are passed.
  for (const RegisterPort& at : found_) {
    const auto readings = layer.ports.find(at.port.id());
    if (readings == layer.ports.end()) continue;
    if (survey_->is_suspect(builder_.sweep(), at.port, {FecMode::strictest(), readings->second.errors}))
      reader.read_fec_mode(at);
  }
  extras.run();
  for (const RegisterPort& at : found_) {
    if (is_suspect(at.port, layer)) reader.read_cable(at);
  }
  extras.run();
  layer.ran_out_of_time = extras.missed_deadline();
  layer.is_one_turn = turns_.has_value();
  if (survey_->keeps_only_suspects) drop_sound_ports(layer);
  builder_.sweep().physical = std::make_shared<const PhysicalLayer>(std::move(layer));
}

}  // namespace rdmakit
