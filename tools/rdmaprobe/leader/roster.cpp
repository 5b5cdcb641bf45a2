#include "rdmaprobe/leader/roster.hpp"

#include <algorithm>
#include <set>

#include "analysis/probe/schedule.hpp"
#include "base/hostlist.hpp"

namespace rdmakit::probe {

Roster::Roster(const Crew& crew, ProbeRun& run) {
  run.ranks = static_cast<uint32_t>(crew.hellos().size());
  // Several tasks on one node all offer its adapters.
  std::set<std::tuple<std::string, std::string, uint32_t>> known;
  for (const auto& hello : crew.hellos()) {
    if (!hello) continue;
    run.may_cross_rails = run.may_cross_rails && hello->may_cross_rails;
    add_problems(crew, hello->rank, hello->problems, run);
    for (size_t local = 0; local < hello->offers.size(); ++local) {
      const Offer& offer = hello->offers[local];
      if (!known.emplace(hello->name, offer.device, offer.port).second) continue;
      entries.push_back({hello->rank, static_cast<LocalAdapter>(local), offer.address});
      run.adapters.push_back(
          {.rank = hello->rank,
           .host = std::string(without_domain(hello->name)),
           .device = offer.device,
           .port = offer.port,
           .network = offer.network,
           .has_many_paths = offer.address.fabric == net::Fabric::roce_v2,
           .address = offer.address_text,
           .lid = offer.address.fabric == net::Fabric::infiniband ? offer.address.lid : uint16_t{0},
           .mtu = offer.address.mtu,
           .gbps = offer.mbps / 1000.0,
           .obstacle = offer.obstacle});
    }
  }
  assign_rails(run);
}

void add_problems(const Crew& crew, uint32_t rank, const std::vector<std::string>& texts, ProbeRun& run) {
  const auto& hello = crew.hellos()[rank];
  const std::string name = hello ? hello->name : "";
  for (const std::string& text : texts) {
    Problem problem{fmt::format("{}: {}", name, text), {{"rank", rank}, {"host", name}}};
    if (std::ranges::count(run.problems, problem) == 0) run.problems.push_back(std::move(problem));
  }
}

}  // namespace rdmakit::probe
