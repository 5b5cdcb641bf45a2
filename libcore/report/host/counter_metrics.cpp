#include "report/host/counter_metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "model/host/catalogue.hpp"
#include "model/host/traffic.hpp"

namespace rdmakit {
namespace {

constexpr std::array<std::pair<Traffic, PortCounter>, 4> unified_totals{{
    {Traffic::tx_bytes, PortCounter::xmit_data},
    {Traffic::rx_bytes, PortCounter::rcv_data},
    {Traffic::tx_packets, PortCounter::xmit_packets},
    {Traffic::rx_packets, PortCounter::rcv_packets},
}};

/// promtool takes these for units or types that do not belong in a name. Joined to the word before, they
/// pass.
bool offends_promtool(std::string_view word) {
  static const auto words = split(
      "s ms us ns sec b kb mb gb tb pb m h d bits kilobits megabits gigabits kilobytes megabytes gigabytes "
      "nanoseconds microseconds milliseconds minutes hours days counter gauge summary histogram",
      ' ');
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// What follows the prefix, without _total.
std::string metric_stem(const Counter& counter) {
  constexpr std::array<std::string_view, 3> group_words{"other", "ext", "hw"};
  std::string stem(group_words[static_cast<size_t>(counter.group)]);
  if (const auto standard = standard_counter(counter.group, counter.name)) {
    const std::string_view name = describe(*standard).metric;
    return counter.group == CounterGroup::standard ? std::string(name) : fmt::format("{}_{}", stem, name);
  }
  std::string_view native = counter.name;
  if (native.ends_with(",32")) native.remove_suffix(3);
  const std::string name = to_metric_name(native);
  for (const std::string_view word : split(name, '_'))
    stem.append(offends_promtool(word) ? "" : "_").append(word);
  if (counter.info != nullptr && counter.info->unit == CounterUnit::milliseconds) stem += "_seconds";
  return stem;
}

bool is_in_unified_total(const Counter& counter) {
  if (counter.group != CounterGroup::standard) return false;
  return std::any_of(unified_totals.begin(), unified_totals.end(),
                     [&](const auto& total) { return counter.info == &describe(total.second).info; });
}

/// Sorts counters into families. Two names may make one family, as Foo and foo do, so wherever a family's
/// name does not spell the counter's, a label does.
class CounterFamilies {
 public:
  void add(const Labels& labels, const Counter& counter) {
    const auto [known, is_new] = names_.try_emplace({counter.group, counter.name});
    if (is_new) {
      const std::string stem = metric_stem(counter);
      const bool spelt = standard_counter(counter.group, counter.name) ||
                         counter.type() == CounterType::setting ||
                         stem.substr(stem.find('_') + 1) == counter.name;
      known->second = {&families_[stem], !spelt};
    }
    known->second.family->push_back({&labels, &counter, known->second.needs_label});
  }

  void write(MetricWriter& metrics, const std::string& prefix) const {
    for (const auto& [stem, samples] : families_) {
      const Counter& first = *samples.front().counter;
      metrics.family(
          counter_metric_name(prefix, first),
          first.type() == CounterType::counter ? MetricType::counter : MetricType::gauge,
          first.info != nullptr ? first.info->meaning : "A counter that the catalogue does not know.");
      for (const Sample& sample : samples) {
        const Value value = in_base_units(*sample.counter);
        if (sample.needs_label) {
          metrics.sample(sample.labels->with("counter", sample.counter->name), value);
        } else {
          metrics.sample(*sample.labels, value);
        }
      }
    }
  }

 private:
  struct Sample {
    const Labels* labels;
    const Counter* counter;
    bool needs_label;
  };
  struct Naming {
    std::vector<Sample>* family = nullptr;
    bool needs_label = false;
  };

  std::map<std::string, std::vector<Sample>> families_;
  std::map<std::pair<CounterGroup, std::string_view>, Naming> names_;
};

}  // namespace

Value in_base_units(const Counter& counter) {
  if (counter.info == nullptr) return counter.value;
  const auto real = static_cast<double>(counter.value);
  if (counter.info->unit == CounterUnit::milliseconds) return real / 1000;
  if (counter.info->unit != CounterUnit::words || counter.group == CounterGroup::hardware)
    return counter.value;
  return counter.value <= all_ones(64) / bytes_per_word ? Value(counter.value * bytes_per_word)
                                                        : Value(real * bytes_per_word);
}

std::string counter_metric_name(const std::string& prefix, const Counter& counter) {
  return fmt::format("{}_{}{}", prefix, metric_stem(counter),
                     counter.type() == CounterType::counter ? "_total" : "");
}

void write_counter_metrics(MetricWriter& metrics, const std::string& prefix,
                           const std::vector<LabelledCounters>& sources) {
  for (const auto& [total, standard] : unified_totals) {
    const PortCounterInfo& entry = describe(standard);
    metrics.family(fmt::format("{}_{}_total", prefix, entry.metric), MetricType::counter, entry.info.meaning);
    for (const LabelledCounters& source : sources)
      metrics.sample(source.labels, traffic_total(*source.counters, total));
  }

  CounterFamilies families;
  metrics.family(prefix + "_saturated", MetricType::gauge,
                 "1 for each counter that is stuck at its largest value and no longer counts.");
  for (const LabelledCounters& source : sources) {
    for (const Counter& counter : *source.counters) {
      if (!is_in_unified_total(counter)) families.add(source.labels, counter);
      if (!counter.saturated) continue;
      metrics.sample(source.labels.with("group", directory_of(counter.group)).add("counter", counter.name),
                     1);
    }
  }
  families.write(metrics, prefix);
}

}  // namespace rdmakit
