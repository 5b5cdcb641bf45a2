#include "source/fleet/snapshot_parser.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <utility>
#include <vector>

#include "store/fleet/host_snapshot.hpp"

namespace rdmakit {
namespace {

using SnapshotBatch = std::vector<ParsedSnapshot>;

SnapshotBatch parse_batch(SnapshotBatch batch) {
  for (auto& [found, host, error] : batch) {
    try {
      if (found.shape == SnapshotText::Shape::whole) host = parse_host_snapshot(found.text);
    } catch (const UsageError& cause) {
      error = cause.what();
    }
    if (found.shape != SnapshotText::Shape::cut) continue;
    error = "the snapshot is cut short";
    if (found.label.empty()) error += ", or mixed with others as srun does without --label";
  }
  return batch;
}

}  // namespace

void parse_snapshots(const InputFile& file, const std::function<void(ParsedSnapshot&)>& take) {
  constexpr size_t batch_bytes = mebibyte;
  constexpr size_t most_running = 4;
  std::deque<std::future<SnapshotBatch>> running;
  SnapshotBatch batch;
  size_t bytes = 0;
  const auto wait_until = [&](size_t left) {
    for (; running.size() > left; running.pop_front()) std::ranges::for_each(running.front().get(), take);
  };
  const auto finish = [&] {
    wait_until(0);
    std::ranges::for_each(parse_batch(std::move(batch)), take);
  };
  try {
    split_snapshots(file, [&](SnapshotText found) {
      bytes += sizeof(ParsedSnapshot) + found.text.size();
      batch.push_back({std::move(found)});
      if (bytes < batch_bytes) return;
      running.push_back(std::async(parse_batch, std::exchange(batch, {})));
      bytes = 0;
      wait_until(most_running);
    });
  } catch (const UnreadableInput&) {
    finish();
    throw;
  }
  finish();
}

}  // namespace rdmakit
