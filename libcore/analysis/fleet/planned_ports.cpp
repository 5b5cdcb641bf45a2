#include "analysis/fleet/planned_ports.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/cabling/planned_rate.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "model/host/drivers.hpp"

namespace rdmakit {
namespace {

std::string lower_first_word(std::string_view name) {
  return to_lower(name.substr(0, name.find_first_of(" .")));
}

std::vector<uint64_t> numbers_in(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c < '0' || c > '9'; }, ' ');
  std::vector<uint64_t> numbers;
  for (const std::string_view digits : split(text, ' ')) numbers.push_back(parse_integer(digits).value_or(0));
  return numbers;
}

/// A spreadsheet may have made 21.0 of it.
std::vector<uint64_t> numbers_of_label(std::string_view planned) {
  return numbers_in(std::string(planned.ends_with(".0") ? planned.substr(0, planned.size() - 2) : planned));
}

/// "swp3", "Port 3" and "3" are one port, and "Eth1/3", "et-0/0/3" or "Ethernet3/1" may be written as any of
/// those.
bool is_same_label(std::string_view planned, const Neighbour& heard) {
  if (planned.empty() || equals_ignoring_case(planned, heard.port) ||
      equals_ignoring_case(planned, heard.description))
    return true;
  const auto due = numbers_of_label(planned);
  const auto own = numbers_in(heard.port);
  if (due.size() == 1 && own.size() > 1) {
    const bool is_in_first_unit =
        std::all_of(own.begin(), own.end() - 1, [](uint64_t unit) { return unit <= 1; });
    return is_in_first_unit ? own.back() == due[0] : own == std::vector<uint64_t>{due[0], 1};
  }
  return !due.empty() && due == own;
}

bool is_same_switch(const PlannedEnd& planned, const Neighbour& heard) {
  const auto short_name = [](const std::string& name) { return to_lower(without_domain(name)); };
  const bool has_domains =
      planned.device.find('.') != std::string::npos && heard.name.find('.') != std::string::npos;
  return equals_ignoring_case(planned.device, heard.chassis) ||
         equals_ignoring_case(planned.device, heard.name) ||
         (!has_domains && short_name(planned.device) == short_name(heard.name));
}

/// "mlx5_0" of "gpu7" and "gpu7 mlx5_0", or of "gpu7 mlx5_0" and "1". Empty if any adapter will do.
std::string adapter_named_by(const PlannedEnd& end) {
  const auto device_words = split(end.device, ' ');
  const auto port_words = split(end.port, ' ');
  std::string last = to_lower(port_words.empty() ? "" : port_words.back());
  const auto numbers = numbers_in(last);
  const bool is_number = last.find_first_not_of("port0123456789.") == std::string::npos;
  if (!is_number) return last;
  if (device_words.size() < 2) return "";
  return fmt::format("{}/{}", to_lower(device_words[1]), numbers.empty() ? 1 : numbers[0]);
}

class PlanResolver {
 public:
  PlanResolver(const CablePlan& plan, const std::vector<HostType>& types) : plan_(plan) {
    for (const HostType& type : types) {
      for (const HostType::Member& member : type.members) {
        hosts_[to_lower(member.host->short_name())] = member.host;
        if (member.lacks_some()) short_hosts_.insert(member.host);
      }
      for (size_t position = 0; position < type.positions.size(); ++position) note_usual_name(type, position);
    }
  }

  PlannedPorts resolve() && {
    for (const PlannedCable& cable : plan_.cables) add_row(cable);
    if (result_.rows_elsewhere == plan_.cables.size())
      throw UsageError("{} names none of the hosts that have a snapshot, or none of their RDMA ports",
                       join(plan_.files, " and "));
    // The rows that are right claim their cables first.
    for (const bool wants_right : {true, false}) {
      for (Row& row : rows_) claim_cable(row, wants_right);
    }
    std::vector<std::string> deaf;
    for (const Row& row : rows_) {
      if (row.planned.heard != nullptr) {
        result_.ports.push_back(row.planned);
      } else if (row.has_heard_all && !is_down(row)) {
        complain(*row.planned.cable,
                 fmt::format("other rows account for each cable that this one can mean on {}",
                             row.planned.host->short_name()));
      } else {
        deaf.emplace_back(row.planned.host->short_name());
      }
    }
    if (!deaf.empty()) {
      result_.problems.push_back(
          {fmt::format("{} of the plan could not be checked, since no switch was heard on {}",
                       counted(deaf.size(), "cable"), short_hostlist(deaf))});
    }
    set_aside_other_spellings();
    set_aside_bare_numbers();
    return std::move(result_);
  }

 private:
  struct Row {
    PlannedPort planned;
    std::string adapter;
    bool has_heard_all = true;
  };

  /// A plan goes by the names that most hosts have, so one that numbers its adapters otherwise is not
  /// miscabled.
  void note_usual_name(const HostType& type, size_t position) {
    const FleetPort* usual = type.positions[position];
    std::vector<const FleetPort*> others;
    for (const HostType::Member& member : type.members) {
      const FleetPort* port = member.ports[position];
      if (port != nullptr && port->device != usual->device) others.push_back(port);
    }
    for (const FleetPort* port : others) {
      if (2 * others.size() < type.members.size()) namesakes_[port] = usual;
    }
  }

  bool is_called(const FleetPort& port, const std::string& name) const {
    const std::string& slot = port.setting("slot");
    const FleetPort& named = namesakes_.contains(&port) ? *namesakes_.at(&port) : port;
    const auto is_it = [&](const std::string& own) { return equals_ignoring_case(own, name); };
    return name.empty() || is_it(named.name()) || is_it(fmt::format("{}/{}", named.device, named.number)) ||
           is_it(port.setting("netdev")) || std::ranges::any_of(port.links, is_it) ||
           (name.find(':') != std::string::npos && slot.ends_with(name));
  }

  bool is_down(const Row& row) const {
    return std::ranges::any_of(row.planned.host->ports, [&](const FleetPort& port) {
      return is_called(port, row.adapter) && port.setting("state") != "active";
    });
  }

  void complain(const PlannedCable& cable, std::string_view cause) {
    result_.problems.push_back(
        {fmt::format("{}:{}: {}", plan_.files[cable.line.file], cable.line.number, cause)});
  }

  void add_row(const PlannedCable& cable) {
    for (const size_t side : {1U, 0U}) {
      const auto host = hosts_.find(lower_first_word(cable.ends[side].device));
      if (host == hosts_.end()) continue;
      Row row{{&cable, &cable.ends[1 - side], host->second}, adapter_named_by(cable.ends[side])};
      const bool names_a_device = rdma_driver_naming(row.adapter).has_value();
      // The slots behind a lost adapter may have moved up.
      if (names_a_device && short_hosts_.contains(host->second)) row.adapter.clear();
      if (std::ranges::none_of(host->second->ports,
                               [&](const FleetPort& port) { return is_called(port, row.adapter); })) {
        // Any other name may be that of a port without RDMA, such as the BMC's.
        if (!names_a_device) break;
        return complain(
            cable, fmt::format("{} has no adapter {}", host->second->short_name(), excerpt(row.adapter)));
      }
      row.planned.is_any_adapter = row.adapter.empty();
      row.has_heard_all = std::ranges::all_of(host->second->ports, [&](const FleetPort& port) {
        return !is_called(port, row.adapter) || port.setting("state") != "active" ||
               port.neighbours.size() >= std::max<size_t>(port.links.size(), 1);
      });
      // A cable may be listed from both ends.
      const PlannedEnd& far = *row.planned.far;
      if (!listed_.emplace(host->second, row.adapter, to_lower(far.device), to_lower(far.port)).second)
        return;
      try {
        if (cable.rate) row.planned.gbps = planned_rate_of(*cable.rate).gbps;
      } catch (const UsageError& cause) {
        complain(cable, cause.what());
      }
      return rows_.push_back(std::move(row));
    }
    ++result_.rows_elsewhere;
  }

  void claim_cable(Row& row, bool wants_right) {
    PlannedPort& planned = row.planned;
    for (const FleetPort& port : planned.host->ports) {
      if (planned.heard != nullptr || !is_called(port, row.adapter)) continue;
      const bool names_a_member = std::ranges::count(port.links, row.adapter) > 0;
      for (const Neighbour& heard : port.neighbours) {
        const bool is_right = is_same_port(*planned.far, heard);
        // Of several that a row can mean, the silent one may be the right one.
        const bool may_be_wrong = !wants_right && (row.has_heard_all || names_a_member);
        if ((names_a_member && heard.netdev != row.adapter) || !(is_right || may_be_wrong) ||
            !claimed_.insert(&heard).second)
          continue;
        std::tie(planned.port, planned.heard, planned.is_right) = std::tuple(&port, &heard, is_right);
        break;
      }
    }
  }

  /// If no cable of a switch is as planned, though all lead to one switch, the plan names it or its ports in
  /// another way. That is no reason to move them all.
  void set_aside_other_spellings() {
    constexpr size_t fewest_cables = 3;
    std::map<std::string, std::vector<const PlannedPort*>> by_switch;
    std::set<std::string_view> named_right;
    for (const PlannedPort& each : result_.ports) {
      by_switch[to_lower(each.far->device)].push_back(&each);
      if (is_same_switch(*each.far, *each.heard)) named_right.insert(each.heard->title());
    }
    std::set<const Neighbour*> doubtful;
    for (const auto& [name, ports] : by_switch) {
      const PlannedPort& first = *ports[0];
      const bool has_its_name = is_same_switch(*first.far, *first.heard);
      const auto is_as_the_first = [&](const PlannedPort* each) {
        return !each->is_right && each->heard->title() == first.heard->title();
      };
      const bool is_anothers = !has_its_name && (named_right.contains(first.heard->title()) ||
                                                 by_switch.contains(lower_first_word(first.heard->title())));
      const auto is_a_heard_label = [&](const PlannedPort* each) {
        return is_same_label(each->far->port, *first.heard);
      };
      if (ports.size() < fewest_cables || is_anothers || !std::ranges::all_of(ports, is_as_the_first) ||
          (has_its_name && std::ranges::any_of(ports, is_a_heard_label)))
        continue;
      complain(*first.cable, fmt::format("the {} of {} were not checked, since none is as planned; this one "
                                         "has heard {}, so correct the names if that is the same port",
                                         counted(ports.size(), "cable"), excerpt(first.far->device),
                                         excerpt(place_of(*first.heard).text())));
      for (const PlannedPort* each : ports) doubtful.insert(each->heard);
    }
    std::erase_if(result_.ports, [&](const PlannedPort& each) { return doubtful.contains(each.heard); });
  }

  /// On a switch that has an Ethernet2/1, the port 3 may be Ethernet3/1 as well as Ethernet1/3.
  void set_aside_bare_numbers() {
    std::set<std::string_view> numbered_by_cage;
    for (const PlannedPort& each : result_.ports) {
      const auto own = numbers_in(each.heard->port);
      if (own.size() == 2 && own[0] > 1) numbered_by_cage.insert(each.heard->title());
    }
    std::erase_if(result_.ports, [&](const PlannedPort& each) {
      if (!each.is_right || !numbered_by_cage.contains(each.heard->title())) return false;
      const auto own = numbers_in(each.heard->port);
      if (own.size() != 2 || own[1] == 1 || numbers_of_label(each.far->port) != std::vector{own[1]})
        return false;
      complain(*each.cable,
               fmt::format("the port {} of {} can mean {} or {}/1; write it in full", excerpt(each.far->port),
                           excerpt(each.far->device), excerpt(each.heard->port), own[1]));
      return true;
    });
  }

  const CablePlan& plan_;
  std::map<std::string, const FleetHost*> hosts_;
  std::set<const FleetHost*> short_hosts_;
  std::map<const FleetPort*, const FleetPort*> namesakes_;
  std::vector<Row> rows_;
  std::set<std::tuple<const FleetHost*, std::string, std::string, std::string>> listed_;
  std::set<const Neighbour*> claimed_;
  PlannedPorts result_;
};

}  // namespace

PlannedPorts resolve_plan(const CablePlan& plan, const std::vector<HostType>& types) {
  return PlanResolver(plan, types).resolve();
}

bool is_same_port(const PlannedEnd& planned, const Neighbour& heard) {
  return is_same_switch(planned, heard) && is_same_label(planned.port, heard);
}

}  // namespace rdmakit
