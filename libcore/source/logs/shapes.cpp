#include "source/logs/shapes.hpp"

#include <map>

#include "base/text.hpp"

namespace rdmakit {
namespace {

// clang-format off
constexpr std::string_view event_device =
    R"((?P<device>\w+):(?P<port>\d+) (?:Got|async))";
constexpr std::string_view other_event_device = R"((?:event on|for context) (?P<device>\w+))";
constexpr std::string_view pci_address = R"( (?P<device>[\da-f]{4}:[\da-f]{2}:[\da-f]{2}\.\d)\b)";
constexpr std::string_view uptime = R"(\[ *(?P<amount>\d{1,8})\.\d{6}\])";
constexpr std::string_view described_node = R"(of node: ?(?P<host>[\w.-]+)(?: (?P<device>[\w-]+))?)";
constexpr std::string_view ended_task = R"(srun: error: (?P<host>[\w.-]+): task (?P<task>\d+): )";
constexpr std::string_view ended_on_node = R"(on node (?P<host>[\w.-]+) exited)";
constexpr std::string_view status_words =
    "(?P<words>transport retry counter exceeded|Work Request Flushed|local protection error|remote access error|"
    "remote invalid request|remote operation error|local length error|RNR retry counter exceeded)";
constexpr std::string_view system_error =
    "(?P<text>No data available|Invalid argument|Connection timed out|Network is unreachable|No such device|"
    "Cannot allocate memory|Bad address|RLIMIT_MEMLOCK)";

std::vector<Shape> harmless_shapes() {
  return {
      {Sign::mention, R"(NCCL TRACE|, retrying \d+/|Got CQE with error|Missing "iommu=pt"|NUMA auto balancing)"},
  };
}

std::vector<Shape> setup_shapes() {
  return {
      {Sign::own_address, "Bootstrap ?: Using", {R"(Using (?:\[0\])?[\w.-]+:(?P<address>[^<\s]+)<)"}},
      {Sign::adapters, R"(NET/IB ?: Using \[)",
       {R"(Using (?P<text>\[.*) OOB)", R"(OOB [\w.-]+:(?P<address>[^<\s]+)<)"}},
      {Sign::own_rank, "Init (?:START|COMPLETE)", {R"(rank (?P<number>\d+) nranks (?P<amount>\d+) )"}},
      {Sign::host_count, R"( nNodes \d)", {R"(nNodes (?P<amount>\d+) )"}},
      {Sign::network, "INFO Using network ", {R"(Using network (?P<text>\w+))"}},
      {Sign::provider, "Selected [Pp]rovider is",
       {R"(rovider is (?P<text>\w+))", R"(found (?P<amount>\d+) nics)"}},
      {Sign::variable, "NCCL_(?:IB_DISABLE|IB_TIMEOUT|IB_HCA|NET) set ",
       {R"((?P<name>NCCL_\w+) set (?:by environment )?to (?P<text>[\w^=:,]{1,60}))"}},
      {Sign::no_adapter, "NET/IB ?: No device found"},
      {Sign::no_library, "Failed to open libibverbs"},
      {Sign::no_driver, "does not support the kernel ABI|NET/IB ?: Unable to open device",
       {R"((?:infiniband/|open device )(?P<device>\w+))"}},
      {Sign::no_gpudirect, "GPU Direct RDMA Disabled for HCA"},
  };
}

std::vector<Shape> event_shapes() {
  return {
      {Sign::link_down, R"(event(?: on \w+)? ?:? port error)", {event_device, other_event_device}},
      {Sign::link_up, R"(event(?: on \w+)? ?:? port active)", {event_device, other_event_device}},
      {Sign::adapter_dead, "(?P<text>local catastrophic error)", {event_device, other_event_device}},
      // The kernel.
      {Sign::link_down, R"((?:mlx5_core|bnxt_en) \S+ \S+: (?:Link down|NIC Link is Down)|, Cable unplugged)",
       {pci_address, uptime}, true},
      {Sign::link_up, R"((?:mlx5_core|bnxt_en) \S+ \S+: (?:Link up|NIC Link is Up))", {pci_address, uptime}, true},
      {Sign::bad_cable, ", Cable error, |High temperature on sensors",
       {pci_address, R"(Cable error, (?P<text>[\w /]{1,40}))", "(?P<text>High temperature)"}, true},
      {Sign::adapter_dead,
       R"(health compromised|Fatal error \d+ detected|Will cause a leak of a command|mlx5_pci_err_detected|)"
       "didn't send any completion for admin cmd",
       {pci_address, R"(infiniband (?P<device>\w+): )"}, true},
      {Sign::adapter_dead, R"((?:mlx5_core|bnxt_en|efa) \S+ (?:AER: )?(?P<text>PCIe Bus Error): severity=Uncorrect)",
       {pci_address}, true},
      {Sign::failed_request, R"((?:mlx5_core|bnxt_en|efa) \S+ AMD-Vi: Event logged \[IO_PAGE_FAULT)",
       {pci_address}, true, local_protection},
      {Sign::warning, R"(PCIe Bus Error: severity=Uncorrect|DMAR: \[DMA )", {}, true},
      // OpenSM.
      {Sign::link_down, "Removed port with GUID", {described_node, R"(LID range \[(?P<lid>\d+),)"}, true},
      {Sign::link_up, "Discovered new port with GUID", {described_node}, true},
      {Sign::bad_key, "Bad P_Key:", {R"(LID1:(?P<number>\d+))", R"(LID2:(?P<peer_lid>\d+))"}, true},
      {Sign::switch_trap, "Received Generic Notice type:\\d+ num:1(?:29|30|31) ",
       {R"(num:\d+ \((?P<text>[\w ]{1,50})\))", R"(from LID:(?P<peer_lid>\d+) Port (?P<port>\d+))"}, true},
      {Sign::mention, "Generic Notice type|mlx5_core [\\da-f]{4}:|SUBNET UP", {}, true},
  };
}

std::vector<Shape> failure_shapes() {
  return {
      // NCCL and RCCL.
      {Sign::failed_request, "Got completion",
       {R"((?:with error |status=)(?:\w+\()?(?P<status>\d+)[,) ])", R"(from peer (?P<peer>[^<\s]+)(?:<| with))",
        R"(hca (?P<device>\w+))", R"(localGid (?P<gid>\S+) remoteGid(?: |s ?)(?P<peer_gid>[\da-f:.]+))"}},
      // UCX.
      {Sign::failed_request, R"(\(synd 0x)",
       {R"(\(synd 0x(?P<syndrome>[\da-f]+) )", R"( on (?P<device>\w+):(?P<port>\d+)/)"}},
      {Sign::failed_peer, R"(\[rqpn 0x)",
       {R"((?:dlid=|rlid )(?P<peer_lid>\d+)[ \]])", R"(dgid[= ](?P<peer_gid>[\da-f:.]+) )"}},
      {Sign::failed_request, "send completion with error", {status_words}},
      {Sign::failed_request, "unhandled timeout error|error 'Endpoint timeout'", {}, false, no_answer},
      // Open MPI's own transport.
      {Sign::failed_request, "error polling [LH]P CQ",
       {R"(status number (?P<status>\d+) )", R"(from (?P<host>[\w.-]+) to: (?P<peer>[\w.-]+) )"}},
      // Mooncake.
      {Sign::failed_request, "Process failed for slice",
       {status_words, R"(local_nic: (?P<device>\w+))", R"(peer_nic: (?P<peer>[^@\s]+?)(?::\d+)?@(?P<peer_device>\w+))"}},
      // aws-ofi-nccl and libfabric.
      {Sign::failed_request, R"(completed with error(?:\. RC|: err)|efa:cq:\S+<warn> err)",
       {R"((?:Error:|prov_errno:) (?P<efa>\d+)\b)", R"(\((?P<efa>\d+)\)\s*$)",
        R"((?P<efa>Unre(?:sponsive receiver|achable remote)))", R"(My EFA addr: \S+\[(?P<gid>[\da-f:]+)\])",
        R"(My host id: (?P<address>i-\w+))", R"(Peer EFA addr: \S+\[(?P<peer_gid>[\da-f:]+)\])",
        R"(Peer host id: (?P<peer>i-\w+))"}},
      {Sign::never_answered, "Unable to insert remote address"},
      // Any of them.
      {Sign::cannot_connect, R"(ibv_modify_qp failed|ibv_create_ah\(.* failed|Failed to modify QP to RTR)",
       {system_error, R"((?:on dev |\) (?:for .* )?on )(?P<device>\w+))",
        R"((?:local GID |local_gid=)(?P<gid>[\da-f]*:[\da-f:.]+))",
        R"((?:remote GID |dgid=|peer_gid=)(?P<peer_gid>[\da-f]*:[\da-f:.]+))"}},
      {Sign::cannot_register,
       R"(ibv_(?:reg_mr\w*|reg_dmabuf_mr|create_cq|create_qp)(?:\([^)]*\))? failed|(?:Failed|Unable) to register memory)"
       "|RLIMIT_MEMLOCK is",
       {system_error}},
      {Sign::layers_differ, "is incompatible with the local|incompatible devices|different link_layer"},
      {Sign::versions_differ, "Mismatched NCCL version"},
      {Sign::gid_unreadable, R"(read failed in ncclIbRoceGetVersionNum|ibv_query_gid\([^)]*\) failed)"},
      {Sign::socket_closed, "Connection closed by remote peer|Call to recv from \\S+ failed ?: Connection reset",
       {R"((?:remote peer|recv from) (?P<peer>[^<\s]+)<)"}},
  };
}

std::vector<Shape> ending_shapes() {
  return {
      // PyTorch and other programs.
      {Sign::watchdog, "Watchdog caught collective|watchdog got stuck", {R"(Timeout\(ms\)=(?P<amount>\d+)\))"}},
      {Sign::never_worked, "last completed (?:NCCL )?work: -1"},
      {Sign::gpu_failed, "(?P<text>uncorrectable (?:ECC|NVLink) error|GPU has fallen off the bus)"},
      {Sign::crash, "(?P<text>oom[-_]kill event|Out Of Memory|Segmentation fault|Memory access fault by GPU|std::bad_alloc|"
                    "collective mismatch error)|with exception: (?P<text>CUDA error|HIP error)", {ended_task, ended_on_node}},
      {Sign::crash, "(?P<text>Out of memory): Killed process", {}, true},
      {Sign::exception, "(?P<text>OutOfMemoryError|CUDA out of memory)"},
      {Sign::gave_up, R"(Dist(?:Backend|Network|Store)Error|nccl\w+Error:|NCCL (?:error|failure)|\d: non-zero status: |)"
                      R"(there was a network error|(?:Error|Exception): .*(?:NCCL|[Gg]loo|Socket|[Tt]ime(?:d )?out|by peer))"},
      {Sign::ignored_traceback, "Exception ignored in"},
      {Sign::traceback, R"(Traceback \(most recent call)"},
      // Launchers.
      {Sign::node_failed, "Node failure on |DUE TO NODE FAILURE|Remote daemon: |its node has died",
       {R"((?:Node failure on|Remote daemon: \S+ on node) (?P<host>[\w.-]+))", R"(CANCELLED AT (?P<stamp>[\dT:-]{19}))"}},
      {Sign::cancelled, R"(\*\*\* (?:JOB|STEP) \S+ ON \S+ CANCELLED)",
       {R"(CANCELLED AT (?P<stamp>[\dT:-]{19}))", "DUE TO (?P<text>TIME LIMIT|PREEMPTION|JOB REQUEUE)"}},
      {Sign::task_ended, R"(srun: error: \S+: tasks? [\d,-]+: )", {ended_task, R"(tasks? [\d,-]+: (?P<text>[\w ]{1,40}))"}},
      {Sign::task_ended, R"(failed \((?P<text>exitcode: -?\d+)\)|exits with (?P<text>return code = -?\d+))"},
      {Sign::task_ended, R"((?P<text>exited on signal \d+|MPI_ABORT) )", {ended_on_node}},
      {Sign::task_ended, R"(: line \d+: +\d+ (?P<text>Killed|Aborted|Bus error)|Received \S+ (?P<text>death signal))"},
      {Sign::task_ended, "A worker died or was killed", {R"(Worker IP address: (?P<address>[\d.]*\d))"}},
      // The last line of a traceback.
      {Sign::exception, R"((?:^|: ?)(?:[\w.]*\w(?:Error|Exception)|StopIteration)(?::|\s*$))",
       {R"((?P<name>[\w.]*\w(?:Error|Exception)|StopIteration)(?::|\s*$))"}},
      // What is left.
      {Sign::mention, R"(NCCL version \d|RCCL version|[Aa]sync (?:error )?event|unknown event type|GID table changed|)"
                      R"(RDMA device: \w+, LID)"},
      {Sign::warning, R"(NCCL WARN|UCX +ERROR|got completion with error|init failed for transport)"},
  };
}
// clang-format on

std::optional<unsigned> status_of_syndrome(std::string_view text) {
  static const std::map<uint64_t, unsigned> statuses{{0x01, 1},  {0x02, 2},  {0x04, 4},  {0x05, 5}, {0x12, 9},
                                                     {0x13, 10}, {0x14, 11}, {0x15, 12}, {0x16, 13}};
  const auto found = statuses.find(parse_hex(text).value_or(0));
  return found != statuses.end() ? std::optional(found->second) : std::nullopt;
}

unsigned status_of_words(std::string_view text) {
  static const std::map<std::string_view, unsigned> statuses{{"local length error", 1},
                                                             {"local protection error", 4},
                                                             {"Work Request Flushed", 5},
                                                             {"remote invalid request", 9},
                                                             {"remote access error", 10},
                                                             {"remote operation error", 11},
                                                             {"transport retry counter exceeded", 12},
                                                             {"RNR retry counter exceeded", 13}};
  return statuses.at(text);
}

/// EFA's errors, as the completion status that means the same, or as a sign of their own.
void take_efa_error(Clue& clue, std::string_view text) {
  static const std::map<std::string_view, unsigned> statuses{
      {"1", 5}, {"5", 8}, {"7", 10}, {"10", 13}, {"13", 12}, {"4124", 12}, {"Unresponsive receiver", 12}};
  clue.name = "EFA";
  if (clue.status || clue.sign != Sign::failed_request) return;
  if (statuses.contains(text)) clue.status = statuses.at(text);
  if (text == "15" || text == "4126" || text == "Unreachable remote") clue.sign = Sign::never_answered;
  if (text == "8" || text == "9" || text == "4127") clue.sign = Sign::peer_gone;
}

}  // namespace

const std::vector<Shape>& line_shapes() {
  static const std::vector<Shape> all = [] {
    std::vector<Shape> shapes;
    for (const auto part : {harmless_shapes, setup_shapes, event_shapes, failure_shapes, ending_shapes})
      std::ranges::move(part(), std::back_inserter(shapes));
    return shapes;
  }();
  return all;
}

const std::vector<std::string_view>& prefix_shapes() {
  // clang-format off
  static const std::vector<std::string_view> all{
      R"((?P<host>[\w.-]*[A-Za-z][\w.-]*):\d+:\d+ \[\d+\] )",                  // NCCL
      R"(\[(?P<host>[\w.-]*[A-Za-z][\w.-]*) *: *\d+ *: *\w+(?:: *\d+)?\] )",   // UCX
      R"(\[(?P<host>[A-Za-z][\w.-]*):\d+\] )",                               // Open MPI
      R"( (?P<host>[\w.-]+) kernel: )",                                        // syslog
      R"(\[pod/(?P<host>[\w.-]+)/)",                                           // kubectl
      R"(^(?P<label>[A-Za-z][\w.-]*): )",                                      // pdsh and clush
      R"(\bip=(?P<address>[\d.]+)\))",                                         // Ray
      R"(\[rank(?P<rank>\d+)\])",                                              // PyTorch
      R"(\[\d+,(?P<task>\d+)\]<std)",                                          // Open MPI
      R"(^ *(?P<task>\d+): )",                                                 // srun
      R"(^\[(?P<task>\d+)\] )",                                                // MPICH
      // A time with a zone is worth more than one without.
      R"((?P<stamp>\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)))",
      R"((?:\[|libfabric:\d+:)(?P<stamp>\d{10})[.:])",                         // UCX and libfabric
      R"((?P<stamp>\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d))",
      R"(\b[IWEF](?P<stamp>(?:\d{8}|\d{3,4}) \d\d:\d\d:\d\d))",                // glog and PyTorch
      R"(\b(?P<stamp>[A-Z][a-z]{2} +\d\d? \d\d:\d\d:\d\d(?: 20\d\d\b)?))",     // syslog, ctime and OpenSM
  };
  // clang-format on
  return all;
}

void take_group(Clue& clue, std::string_view group, std::string_view text) {
  constexpr size_t longest_name = 100;
  constexpr size_t longest_list = 2000;
  static const std::map<std::string_view, std::string Clue::*> texts{
      {"device", &Clue::device},     {"port", &Clue::port},         {"address", &Clue::address},
      {"gid", &Clue::gid},           {"peer", &Clue::peer},         {"peer_device", &Clue::peer_device},
      {"peer_gid", &Clue::peer_gid}, {"peer_lid", &Clue::peer_lid}, {"name", &Clue::name},
      {"text", &Clue::text},         {"stamp", &Clue::stamp}};
  if (text.size() > (group == "text" ? longest_list : longest_name)) return;
  std::string* target = texts.contains(group) ? &(clue.*texts.at(group))
                        : group == "host"     ? &clue.speaker.host
                        : group == "label"    ? &clue.speaker.label
                        : group == "rank"     ? &clue.speaker.rank
                        : group == "task"     ? &clue.speaker.task
                                              : nullptr;
  if (target != nullptr && target->empty()) *target = text;
  if (group == "number") clue.number = parse_integer(text);
  if (group == "amount") clue.amount = parse_integer(text);
  if (group == "status") clue.status = parse_integer<unsigned>(text);
  if (group == "syndrome") clue.status = status_of_syndrome(text);
  if (group == "words") clue.status = status_of_words(text);
  if (group == "lid") clue.address = "LID " + std::string(text);
  if (group == "efa") take_efa_error(clue, text);
}

}  // namespace rdmakit
