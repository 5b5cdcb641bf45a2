#include "source/mad/live_subnets.hpp"

#include <algorithm>
#include <future>
#include <set>

#include "model/fabric/subnets.hpp"

namespace rdmakit {
namespace {

PortRef port_with_guid(const Topology& topology, Guid guid) {
  const std::vector<PortRef> ports = topology.ports();
  const auto found = std::ranges::find_if(ports, [&](PortRef port) { return port->port_guid == guid; });
  return found != ports.end() ? *found : PortRef();
}

/// The sweeps so far, and the ports that gave none.
class SubnetSearch {
 public:
  SubnetSearch(const std::vector<LocalPort>& ports, const ReadPlan& plan) : ports_(ports), plan_(plan) {
    for (const LocalPort& port : ports) waiting_.push_back(&port);
  }

  /// The next ports to sweep side by side. Any that may share a subnet with one of them waits to see.
  std::vector<const LocalPort*> next_ports(bool only_one) {
    std::erase_if(waiting_, [&](const LocalPort* port) { return is_covered(*port); });
    std::vector<const LocalPort*> next;
    std::set<std::tuple<uint64_t, unsigned, std::string>> hints;
    std::erase_if(waiting_, [&](const LocalPort* port) {
      // What a port says of its subnet is worth nothing until it is active.
      if (!next.empty() && (only_one || !port->is_active() || port->management_disabled)) return false;
      if (!hints.emplace(port->subnet_hint.first, port->subnet_hint.second, earlier_subnet_of(*port)).second)
        return false;
      next.push_back(port);
      return true;
    });
    return next;
  }

  void take(const LocalPort& port, std::future<Sweep> result) try {
    Sweep sweep = result.get();
    const auto is_same = [&](const NamedSweep& known) {
      return are_one_subnet(*known.sweep.topology, *sweep.topology);
    };
    if (ports_.size() > 1 && sweep.topology->node_count() == 1) {
      failures_.push_back({&port, fmt::format("nothing answers beyond {}", port.text())});
      if (!lone_) lone_ = std::pair(&port, std::move(sweep));
    } else if (std::ranges::any_of(found_, is_same)) {
      std::erase_if(waiting_, [&](const LocalPort* other) { return other->guid == port.guid; });
    } else {
      first_port_ = found_.empty() ? &port : first_port_;
      found_.push_back({name_of(port), std::move(sweep)});
    }
  } catch (const Failure& failure) {
    failures_.push_back({&port, failure.what(), std::current_exception()});
  }

  /// The sweep of them all, and the port that the first came through.
  std::pair<const LocalPort*, Sweep> finish() && {
    if (found_.empty() && lone_) return std::move(*lone_);
    if (found_.empty()) std::rethrow_exception(failures_.at(0).error);
    std::set<std::string> told;
    std::erase_if(failures_, [&](const Failed& each) {
      return is_covered(*each.port) || !told.insert(each.port->text()).second;
    });
    Sweep sweep = found_.size() == 1 ? std::move(found_[0].sweep) : joined();
    for (const Failed& each : failures_)
      sweep.gaps.push_back(
          {.kind = GapKind::subnet_unread, .reason = each.reason, .name = name_of(*each.port)});
    return {first_port_, std::move(sweep)};
  }

 private:
  struct Failed {
    const LocalPort* port = nullptr;
    std::string reason;
    std::exception_ptr error;
  };

  static std::string name_of(const LocalPort& port) { return port.number > 1 ? port.text() : port.adapter; }

  bool is_covered(const LocalPort& port) const {
    return std::ranges::any_of(found_, [&](const NamedSweep& known) {
      return static_cast<bool>(port_with_guid(*known.sweep.topology, port.guid));
    });
  }

  std::string earlier_subnet_of(const LocalPort& port) const {
    const bool may_tell = plan_.earlier != nullptr && ports_.size() > 1;
    const PortRef before = may_tell ? port_with_guid(*plan_.earlier->topology, port.guid) : PortRef();
    return before ? before->subnet : "";
  }

  Sweep joined() const {
    Sweep sweep = join_subnets(found_);
    const Selection chosen = choose_ports(sweep, plan_.ports);
    if (plan_.all_routes) pair_with_all(sweep, chosen);
    keep_chosen(sweep, plan_.ports, chosen);
    sweep.set_time(sweep.time);
    tidy_gaps(sweep);
    return sweep;
  }

  const std::vector<LocalPort>& ports_;
  const ReadPlan& plan_;
  std::vector<const LocalPort*> waiting_;
  std::vector<NamedSweep> found_;
  const LocalPort* first_port_ = nullptr;
  std::vector<Failed> failures_;
  std::optional<std::pair<const LocalPort*, Sweep>> lone_;  ///< The first that found only its own adapter.
};

}  // namespace

LiveSource& LiveSubnets::source_for(const LocalPort& port) {
  std::unique_ptr<LiveSource>& source = sources_[port.for_smps().text()];
  if (!source) source = std::make_unique<LiveSource>(settings_for(fabric_, port));
  return *source;
}

Sweep LiveSubnets::read(const ReadPlan& plan, const OnProgress& on_progress) {
  // A cache is of one subnet, and may need no port at all.
  if (!fabric_.cache.empty()) {
    if (first_source_ == nullptr)
      first_source_ = (sources_[""] = std::make_unique<LiveSource>(settings_for(fabric_))).get();
    return first_source_->read(plan, on_progress);
  }
  if (ports_.empty()) ports_ = choose_local_ports(list_local_ports(), fabric_.port);
  const bool is_any_active = std::ranges::any_of(ports_, &LocalPort::is_active);
  const SteadyTime start = SteadyClock::now();
  SubnetSearch search(ports_, plan);
  // libibnetdisc takes over standard error while it runs.
  const bool one_at_a_time = fabric_.discovery != DiscoveryMethod::native;
  for (auto ports = search.next_ports(one_at_a_time); !ports.empty();
       ports = search.next_ports(one_at_a_time)) {
    std::vector<std::future<Sweep>> sweeps;
    for (const LocalPort* port : ports) {
      const bool is_first = sweeps.empty();
      // Each has its own copy of the plan, whose survey keeps notes.
      const auto sweep = [own_plan = plan, start, is_any_active, &source = source_for(*port),
                          progress = is_first ? on_progress : OnProgress()] {
        const auto read_plan = [&](const ReadPlan& each) { return source.read(each, progress, start); };
        return is_any_active ? read_what_is_possible(read_plan, own_plan) : read_plan(own_plan);
      };
      sweeps.push_back(std::async(is_first ? std::launch::deferred : std::launch::async, sweep));
    }
    for (size_t index = 0; index < ports.size(); ++index)
      search.take(*ports[index], std::move(sweeps[index]));
  }
  auto [port, sweep] = std::move(search).finish();
  first_source_ = &source_for(*port);
  sweep.has_every_subnet = fabric_.port.is_empty();
  return std::move(sweep);
}

}  // namespace rdmakit
