#include <algorithm>

#include "analysis/probe/facts.hpp"
#include "analysis/probe/load.hpp"
#include "rdmaprobe/leader/passes.hpp"

namespace rdmakit::probe {
namespace {

constexpr Seconds time_to_set_up{10};

/// Where one end of a transfer is in the orders.
struct Seat {
  uint32_t rank = 0;
  size_t index = 0;
};

template <class Answer, class Item>
const Item* item_at(const std::vector<std::optional<Answer>>& answers, std::vector<Item> Answer::*list,
                    Seat seat) {
  const auto& answer = answers[seat.rank];
  return answer && seat.index < ((*answer).*list).size() ? &((*answer).*list)[seat.index] : nullptr;
}

void run_round(Crew& crew, const Roster& roster, Seconds length, const LoadRound& round, ProbeRun& run) {
  std::vector<OpenLoad> orders(run.ranks);
  const auto seat_for = [&](AdapterId id, bool writes, uint64_t seed) {
    const Roster::Entry& entry = roster.entries[id];
    orders[entry.rank].orders.push_back({entry.local, writes, seed});
    return Seat{entry.rank, orders[entry.rank].orders.size() - 1};
  };
  std::vector<std::pair<Seat, Seat>> seats;
  for (const Transfer& each : round) {
    const uint64_t seed = random_number();
    seats.push_back({seat_for(each.from, true, seed), seat_for(each.to, false, seed)});
  }
  const auto opened =
      crew.ask<LoadEnds>("Connecting", time_to_set_up, [&](uint32_t rank) { return orders[rank]; });

  std::vector<LoadEnds> partners(run.ranks);
  for (uint32_t rank = 0; rank < run.ranks; ++rank) partners[rank].ends.resize(orders[rank].orders.size());
  for (const auto& [writer, target] : seats) {
    for (const auto& [own, other] : {std::pair(writer, target), std::pair(target, writer)}) {
      if (const LoadEnd* end = item_at(opened, &LoadEnds::ends, other))
        partners[own.rank].ends[own.index] = *end;
    }
  }
  const auto connected =
      crew.ask<Done>("Connecting", time_to_set_up, [&](uint32_t rank) { return partners[rank]; });
  for (uint32_t rank = 0; rank < run.ranks; ++rank)
    add_problems(crew, rank, connected[rank].value_or(Done()).problems, run);

  const auto written = crew.ask<Written>(
      "Writing", length, [&](uint32_t) { return Write{static_cast<uint32_t>(1000 * length.count())}; });
  for (size_t index = 0; index < round.size(); ++index) {
    const LoadResult* writer = item_at(written, &Written::results, seats[index].first);
    const LoadResult* target = item_at(written, &Written::results, seats[index].second);
    // Writes to a rank that has ended fail, and say nothing of the network.
    if (writer == nullptr || target == nullptr || writer->nanoseconds == 0) continue;
    Transfer& transfer = run.transfers.emplace_back(round[index]);
    transfer.bytes = writer->bytes;
    transfer.seconds = static_cast<double>(writer->nanoseconds) / 1e9;
    transfer.verified_bytes = target->bytes;
    transfer.is_corrupt = target->is_corrupt;
    transfer.error = writer->error;
  }
}

void read_errors(Crew& crew, const Roster& roster, ProbeRun& run) {
  const auto answers =
      crew.ask<Errors>("Reading counters", time_to_set_up, [](uint32_t) { return ReadErrors(); });
  for (uint32_t rank = 0; rank < run.ranks; ++rank)
    add_problems(crew, rank, answers[rank].value_or(Errors()).problems, run);
  for (AdapterId id = 0; id < run.adapters.size(); ++id) {
    const auto& answer = answers[roster.entries[id].rank];
    for (size_t index = 0; answer && index < answer->risen.size(); ++index) {
      const AdapterErrors& each = answer->risen[index];
      if (each.adapter == roster.entries[id].local)
        run.adapters[id].errors.push_back(
            {std::min(static_cast<Severity>(each.severity), Severity::critical), each.evidence});
    }
  }
}

std::set<AdapterId> unfit_for_load(const Crew& crew, const ProbeRun& run) {
  std::set<AdapterId> unfit;
  const ProbeFacts facts(run);
  for (const Trouble& each : facts.losses) {
    if (const auto adapter = each.adapter()) unfit.insert(*adapter);
  }
  for (AdapterId id = 0; id < run.adapters.size(); ++id) {
    if (std::ranges::count(crew.absent(), run.adapters[id].rank, &AbsentRank::rank) > 0) unfit.insert(id);
  }
  return unfit;
}

}  // namespace

void load_adapters(Crew& crew, const Roster& roster, Seconds duration, ProbeRun& run) {
  constexpr size_t retests = 2;
  constexpr Seconds shortest_round{0.5};
  constexpr Seconds longest_retest{3};
  run.had_load = true;
  const std::vector<LoadRound> rounds = plan_load(run, unfit_for_load(crew, run));
  if (rounds.empty()) return;
  const Seconds length = std::max(shortest_round, duration / std::ssize(rounds));
  read_errors(crew, roster, run);
  for (const LoadRound& round : rounds) run_round(crew, roster, length, round, run);
  for (size_t turn = 0; turn < retests; ++turn) {
    for (const LoadRound& round : plan_load_retest(run, turn))
      run_round(crew, roster, std::min(length, longest_retest), round, run);
  }
  read_errors(crew, roster, run);
}

}  // namespace rdmakit::probe
