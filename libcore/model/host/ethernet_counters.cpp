#include "model/host/ethernet_counters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/text.hpp"
#include "model/host/vendors/tables.hpp"

namespace rdmakit {
namespace {

using Id = EthernetCounter;
using vendors::Diagnosis;

// clang-format off
constexpr Diagnosis host_is_slow{Symptom::congestion,
  "This host took data more slowly than it arrived, and asked the switch to wait. Short pauses are normal.",
  "If pauses fill much of the time, check the adapter's PCIe link, and that the application uses memory and GPUs near it."};
constexpr Diagnosis network_is_slow{Symptom::congestion,
  "The switch could not pass this host's data on, and asked it to wait. Short pauses are normal.",
  "If pauses fill much of the time, look for a host that sends pauses, and check that ECN marks before PFC sets in."};
constexpr Diagnosis stalled_adapter{Symptom::discard,
  "The adapter could not hand packets to the host for a long time, so it kept the switch paused.",
  "Look in the kernel log for PCIe, IOMMU and firmware errors, and for a host that hung."};
constexpr Diagnosis full_buffer{Symptom::noise,
  "The adapter's receive buffer was full. That is how a priority without PFC sheds load.",
  "On a priority with PFC it should never happen: check that the switch port has PFC on the same priority."};
constexpr Diagnosis bad_signal{Symptom::physical,
  "The signal on this link is too poor for error correction to repair.",
  "Reseat and clean both ends of the cable; if it goes on, replace it."};
constexpr Diagnosis repaired{Symptom::none,
  "Bit errors that the link repaired. Every fast link has many.",
  "Nothing, unless it rises much faster than on identical ports."};

constexpr EthernetCounterInfo ethernet_row(Id id, EthernetScope scope, std::string_view name, std::string_view stem,
                                           std::string_view unit, std::string_view meaning, const Diagnosis& diagnosis) {
  return {id, scope, vendors::events(name, meaning, diagnosis), unit, stem};
}

constexpr std::array ethernet_table{
  ethernet_row(Id::tx_pause_frames, EthernetScope::pause, "tx_pause_frames", "transmit_pause_frames", "frames",
    "Pause frames sent, for one priority or for the whole link.", host_is_slow),
  ethernet_row(Id::rx_pause_frames, EthernetScope::pause, "rx_pause_frames", "receive_pause_frames", "frames",
    "Pause frames received, for one priority or for the whole link.", network_is_slow),
  ethernet_row(Id::tx_pause_time, EthernetScope::pause, "tx_pause_seconds", "transmit_pause_seconds", "microseconds",
    "The time for which this port paused the switch.", host_is_slow),
  ethernet_row(Id::rx_pause_time, EthernetScope::pause, "rx_pause_seconds", "receive_pause_seconds", "microseconds",
    "The time for which the switch paused this port.", network_is_slow),
  ethernet_row(Id::tx_pfc_frames, EthernetScope::link, "tx_pfc_frames", "transmit_pfc_frames", "frames",
    "PFC frames sent, of all priorities together.", host_is_slow),
  ethernet_row(Id::rx_pfc_frames, EthernetScope::link, "rx_pfc_frames", "receive_pfc_frames", "frames",
    "PFC frames received, of all priorities together.", network_is_slow),
  ethernet_row(Id::pause_storm_warnings, EthernetScope::link, "pause_storm_warnings", "pause_storm_warnings", "events",
    "Times that the adapter sent pauses for a long time without a break.", stalled_adapter),
  ethernet_row(Id::pause_storms, EthernetScope::link, "pause_storms", "pause_storms", "events",
    "Times that the adapter sent pauses for so long that it turned them off.", stalled_adapter),
  ethernet_row(Id::rx_discards, EthernetScope::link, "rx_discards", "receive_discards", "packets",
    "Packets that the port dropped for lack of buffer, of all priorities together.", full_buffer),
  ethernet_row(Id::rx_priority_discards, EthernetScope::priority, "rx_port_discards", "receive_port_discards", "packets",
    "Packets of one priority that the port dropped for lack of buffer.", full_buffer),
  ethernet_row(Id::rx_host_discards, EthernetScope::priority, "rx_host_discards", "receive_host_discards", "packets",
    "Packets of one priority that were dropped in the adapter's buffer for this host.", full_buffer),
  ethernet_row(Id::crc_errors, EthernetScope::link, "crc_errors", "crc_errors", "frames",
    "Frames received with a bad checksum.", {Symptom::physical,
    "Bit errors on this link, or on an earlier one whose damaged frames a cut-through switch passed on.",
    "Look at the switch's counters for where the damage starts. If it starts here, reseat and clean the cable."}),
  ethernet_row(Id::symbol_errors, EthernetScope::link, "symbol_errors", "symbol_errors", "events",
    "Damaged symbols that error correction did not repair.", bad_signal),
  ethernet_row(Id::fec_uncorrectable_blocks, EthernetScope::link, "fec_uncorrectable_blocks", "fec_uncorrectable_blocks", "blocks",
    "Blocks that forward error correction could not repair.", bad_signal),
  ethernet_row(Id::fec_corrected_blocks, EthernetScope::link, "fec_corrected_blocks", "fec_corrected_blocks", "blocks",
    "Blocks that forward error correction repaired.", repaired),
  // promtool refuses "bits" in a name.
  ethernet_row(Id::fec_corrected_bits, EthernetScope::link, "fec_corrected_bits", "fec_bit_corrections", "bits",
    "Bits that forward error correction repaired.", repaired),
  ethernet_row(Id::link_downs, EthernetScope::link, "link_downs", "link_downs", "events",
    "Times that the link went down, as the kernel counts them.", {Symptom::none,
    "A cable was pulled or is failing, or the interface or the switch port was restarted.",
    "If nobody worked on it, reseat and clean both ends of the cable."}),
  ethernet_row(Id::tx_priority_bytes, EthernetScope::traffic, "tx_traffic_bytes", "priority_transmit_bytes", "bytes",
    "Bytes sent on one priority, by RDMA or otherwise.", {}),
  ethernet_row(Id::rx_priority_bytes, EthernetScope::traffic, "rx_traffic_bytes", "priority_receive_bytes", "bytes",
    "Bytes received on one priority, by RDMA or otherwise.", {}),
  ethernet_row(Id::ecn_marked_packets, EthernetScope::congestion, "ecn_marked_packets", "ecn_marked_packets", "packets",
    "RoCE packets received with a congestion mark.", vendors::congestion_control),
  ethernet_row(Id::tx_cnps, EthernetScope::congestion, "tx_cnps", "transmit_cnps", "packets",
    "Congestion notifications sent, which ask a sender to slow down.", vendors::congestion_control),
  ethernet_row(Id::rx_cnps, EthernetScope::congestion, "rx_cnps", "receive_cnps", "packets",
    "Congestion notifications received, which slow this host's senders.", vendors::congestion_control),
};
// clang-format on
static_assert(ethernet_table.size() == static_cast<size_t>(Id::rx_cnps) + 1);

enum class Merge {
  first,        ///< It gives the counter unless an earlier row has.
  add,          ///< It is one part of the counter.
  without_pfc,  ///< Like first, but it may count PFC frames too, so it is of no use beside their counters.
};

/// # stands for a priority. * stands for rx and tx, and then `counter` is the one for tx.
struct NativeName {
  std::string_view drivers;
  std::string_view pattern;
  Id counter;
  Merge merge = Merge::first;
};

// Best first. Those of "any" are the kernel's standard statistics, under the names that we give them.
constexpr auto native_names = std::to_array<NativeName>({
    {"mlx5", "*_prio#_pause", Id::tx_pause_frames},
    {"mlx5", "*_prio#_pause_duration", Id::tx_pause_time},
    {"mlx5", "*_global_pause", Id::tx_pause_frames},
    {"mlx5", "*_global_pause_duration", Id::tx_pause_time},
    {"mlx5", "*_pause_ctrl_phy", Id::tx_pause_frames, Merge::without_pfc},
    {"mlx5", "tx_pause_storm_warning_events", Id::pause_storm_warnings},
    {"mlx5", "tx_pause_storm_error_events", Id::pause_storms},
    {"mlx5", "rx_discards_phy", Id::rx_discards},
    {"mlx5", "rx_prio#_discards", Id::rx_priority_discards},
    {"mlx5", "rx_prio#_buf_discard", Id::rx_host_discards, Merge::add},
    {"mlx5", "rx_prio#_cong_discard", Id::rx_host_discards, Merge::add},
    {"mlx5", "*_prio#_bytes", Id::tx_priority_bytes},
    {"mlx5", "rx_crc_errors_phy", Id::crc_errors},
    {"mlx5", "rx_pcs_symbol_err_phy", Id::symbol_errors},
    {"mlx5", "rx_corrected_bits_phy", Id::fec_corrected_bits},
    {"mlx5, bnxt_re", "np_ecn_marked_roce_packets", Id::ecn_marked_packets},
    {"mlx5, bnxt_re", "np_cnp_sent", Id::tx_cnps},
    {"mlx5, bnxt_re", "rp_cnp_handled", Id::rx_cnps},

    {"bnxt_en", "*_pfc_ena_frames_pri#", Id::tx_pause_frames},
    {"bnxt_en", "pfc_pri#_*_duration_us", Id::tx_pause_time},
    {"bnxt_en", "*_pause_frames", Id::tx_pause_frames},
    {"bnxt_en", "*_pfc_frames", Id::tx_pfc_frames},
    {"bnxt_en", "continuous_roce_pause_events", Id::pause_storms},
    {"bnxt_en", "rx_stat_discard", Id::rx_discards},
    {"bnxt_en", "*_bytes_pri#", Id::tx_priority_bytes},
    {"bnxt_en", "rx_fcs_err_frames", Id::crc_errors},
    {"bnxt_en", "rx_pcs_symbol_err", Id::symbol_errors},
    {"bnxt_en", "rx_fec_uncorrectable_blocks", Id::fec_uncorrectable_blocks},
    {"bnxt_en", "rx_fec_corrected_blocks", Id::fec_corrected_blocks},
    {"bnxt_en", "rx_corrected_bits", Id::fec_corrected_bits},
    {"bnxt_re", "rx_ecn_marked_pkts", Id::ecn_marked_packets},
    {"bnxt_re", "*_cnp_pkts", Id::tx_cnps},
    {"bnxt_re", "np_cnp_pkts", Id::tx_cnps},

    {"ice", "*_priority_#_xoff.nic", Id::tx_pause_frames},
    {"ice", "link_xoff_*.nic", Id::tx_pause_frames},
    {"ice", "rx_dropped.nic", Id::rx_discards},
    {"ice", "rx_crc_errors.nic", Id::crc_errors},
    {"irdma", "RxECNMrkd", Id::ecn_marked_packets},
    {"irdma", "cnpSent", Id::tx_cnps},
    {"irdma", "cnpHandled", Id::rx_cnps},

    {"ionic", "*_pripause_#_1us_count", Id::tx_pause_time},
    {"ionic", "rx_pause_1us_count", Id::rx_pause_time},
    {"ionic", "frames_*_pause", Id::tx_pause_frames},
    {"ionic", "frames_*_pripause", Id::tx_pfc_frames},
    {"ionic", "frames_rx_dropped", Id::rx_discards},
    {"ionic", "frames_rx_bad_fcs", Id::crc_errors},
    {"ionic", "rx_rdma_ecn_pkts", Id::ecn_marked_packets},
    {"ionic", "*_rdma_cnp_pkts", Id::tx_cnps},

    {"any", "standard_*_pause_frames", Id::tx_pause_frames, Merge::without_pfc},
    {"any", "standard_fec_uncorrectable_blocks", Id::fec_uncorrectable_blocks},
    {"any", "standard_fec_corrected_blocks", Id::fec_corrected_blocks},
    {"any", "standard_fec_corrected_bits", Id::fec_corrected_bits},
    {"any", "carrier_down_count", Id::link_downs},
});

/// The patterns, spelt out. It is built only once an Ethernet port needs it.
struct NativeIndex {
  std::vector<NativeCounter> counters;
  std::vector<Merge> merges;
  std::unordered_map<std::string_view, size_t> by_name;

  NativeIndex() {
    for (const NativeName& row : native_names) {
      const std::string pattern(row.pattern);
      add(row, replaced(pattern, "*", "tx"), row.counter);
      // Each counter for rx follows its twin.
      if (pattern.find('*') != std::string::npos)
        add(row, replaced(pattern, "*", "rx"), static_cast<Id>(static_cast<int>(row.counter) + 1));
    }
    for (size_t i = 0; i < counters.size(); ++i) by_name.emplace(counters[i].name, i);
  }

  void add(const NativeName& row, const std::string& name, Id counter) {
    if (name.find('#') == std::string::npos) {
      counters.push_back({name, {counter}, row.drivers});
    } else {
      for (unsigned priority = 0; priority < ethernet_priorities; ++priority)
        counters.push_back({replaced(name, "#", std::to_string(priority)), {counter, priority}, row.drivers});
    }
    merges.resize(counters.size(), row.merge);
  }
};

const NativeIndex& native_index() {
  static const NativeIndex index;
  return index;
}

std::optional<uint64_t> sum_of_priorities(const EthernetSample& sample, Id counter) {
  std::optional<uint64_t> sum;
  for (const EthernetSample::Entry& entry : sample.entries()) {
    if (entry.key.counter != counter || !entry.key.priority) continue;
    if (!entry.known || !can_be_count(sum.value_or(0))) return std::nullopt;
    sum = sum.value_or(0) + entry.value;
  }
  return sum;
}

EthernetSample normalise_of_kind(const Statistics& statistics, bool congestion) {
  const NativeIndex& index = native_index();
  std::vector<std::pair<size_t, uint64_t>> found;
  for (const auto& [name, value] : statistics) {
    if (const auto row = index.by_name.find(name); row != index.by_name.end())
      found.emplace_back(row->second, value);
  }
  std::sort(found.begin(), found.end());
  EthernetSample sample;
  for (const auto& [row, value] : found) {
    const EthernetKey& key = index.counters[row].key;
    const Merge merge = index.merges[row];
    if ((describe(key.counter).scope == EthernetScope::congestion) != congestion) continue;
    if (merge == Merge::without_pfc && sum_of_priorities(sample, key.counter)) continue;
    if (!sample[key]) {
      sample.set(key, value);
    } else if (merge == Merge::add && can_be_count(value)) {
      sample.set(key, sample[key].value_or(0) + value);
    }
  }
  return sample;
}

}  // namespace

std::span<const EthernetCounterInfo> ethernet_counters() {
  return ethernet_table;
}

const EthernetCounterInfo& describe(EthernetCounter counter) {
  return ethernet_table[static_cast<size_t>(counter)];
}

std::string to_string(const EthernetKey& key) {
  const std::string_view name = describe(key.counter).info.name;
  return key.priority ? fmt::format("{}/{}", name, *key.priority) : std::string(name);
}

std::optional<EthernetKey> parse_ethernet_key(std::string_view text) {
  const size_t slash = text.find('/');
  std::optional<unsigned> priority;
  if (slash != std::string_view::npos) {
    priority = parse_integer<unsigned>(text.substr(slash + 1));
    if (priority.value_or(ethernet_priorities) >= ethernet_priorities) return std::nullopt;
  }
  for (const EthernetCounterInfo& counter : ethernet_table) {
    if (counter.info.name == text.substr(0, slash)) return EthernetKey{counter.id, priority};
  }
  return std::nullopt;
}

const std::vector<NativeCounter>& native_ethernet_counters() {
  return native_index().counters;
}

const NativeCounter* find_native_counter(std::string_view name) {
  const NativeIndex& index = native_index();
  const auto found = index.by_name.find(name);
  return found != index.by_name.end() ? &index.counters[found->second] : nullptr;
}

bool is_per_queue(std::string_view name) {
  constexpr std::array<std::string_view, 13> starts{"rx",     "tx",     "ch",    "[",         "rx_",
                                                    "tx_",    "rx-",    "tx-",   "rx_queue_", "tx_queue_",
                                                    "queue_", "qos_tx", "ptp_tx"};
  const size_t number = name.find_first_of("0123456789");
  const size_t end = name.find_first_not_of("0123456789", number);
  if (end == std::string_view::npos || std::count(starts.begin(), starts.end(), name.substr(0, number)) == 0)
    return false;
  // Frames by size look alike: rx_64_bytes_phy, rx_65_to_127_bytes, rx_64_byte_packets, rx_64b_frames.
  const std::string_view rest = name.substr(end);
  return rest.find_first_of("_.]") == 0 && !rest.starts_with("_to_") && !rest.starts_with("_byte_") &&
         !rest.ends_with("_phy");
}

EthernetSample normalise(const Statistics& statistics) {
  EthernetSample sample = normalise_of_kind(statistics, false);
  for (const auto& [total, part] : {std::pair(Id::tx_pfc_frames, Id::tx_pause_frames),
                                    std::pair(Id::rx_pfc_frames, Id::rx_pause_frames)}) {
    const auto sum = sum_of_priorities(sample, part);
    if (sum && !sample[{total}]) sample.set({total}, *sum);
  }
  return sample;
}

EthernetSample congestion_sample(const Counters& counters) {
  Statistics statistics;
  for (const Counter& counter : counters) {
    if (counts_congestion(counter.group, counter.name)) statistics.emplace_back(counter.name, counter.value);
  }
  return normalise_of_kind(statistics, true);
}

bool counts_congestion(CounterGroup group, std::string_view name) {
  const NativeCounter* native = group == CounterGroup::hardware ? find_native_counter(name) : nullptr;
  return native != nullptr && describe(native->key.counter).scope == EthernetScope::congestion;
}

std::optional<uint8_t> pfc_from_names(const Statistics& statistics) {
  std::optional<uint8_t> bits;
  for (const auto& [name, value] : statistics) {
    const NativeCounter* native = find_native_counter(name);
    if (native == nullptr || native->drivers != "mlx5" || native->key.counter != Id::rx_pause_frames)
      continue;
    // The link's own pause counter stands in for them while no priority has PFC.
    if (const auto priority = native->key.priority) {
      bits = static_cast<uint8_t>(bits.value_or(0) | 1U << *priority);
    } else if (name == "rx_global_pause") {
      bits = bits.value_or(0);
    }
  }
  return bits;
}

}  // namespace rdmakit
