#include "model/completion_status.hpp"

#include <array>

namespace rdmakit {

std::span<const CompletionStatus> completion_statuses() {
  constexpr std::string_view program =
      "This is a fault of the program or its library, and not of the network.";
  constexpr std::string_view unused =
      "No adapter in use today has this transport, so suspect the program or the driver.";
  constexpr std::string_view adapter =
      "Run rdmastat check, and look in the kernel log for errors of the adapter.";
  // clang-format off
  static constexpr auto table = std::to_array<CompletionStatus>({
    {0, "IBV_WC_SUCCESS", "none", "The request succeeded.", "Nothing."},
    {1, "IBV_WC_LOC_LEN_ERR", "local", "A message did not fit its buffer, or a packet had the wrong length.",
     "Compare the MTUs of both hosts. If they agree, the program has posted too small a buffer."},
    {2, "IBV_WC_LOC_QP_OP_ERR", "local", "The request does not suit its queue pair.", program},
    {3, "IBV_WC_LOC_EEC_OP_ERR", "local", "The request does not suit its reliable datagram context.", unused},
    {4, "IBV_WC_LOC_PROT_ERR", "local", "This host's adapter could not reach the memory that the request names.",
     "With GPU memory, run rdmastat check as root, which looks at ACS and the IOMMU. Otherwise the program has used "
     "memory that is not registered."},
    {5, "IBV_WC_WR_FLUSH_ERR", "none", "The queue pair had already failed or was closed, so the request was never tried.",
     "Look for the first other status, on this host or its peer. This one only follows from it."},
    {6, "IBV_WC_MW_BIND_ERR", "local", "A memory window could not be bound.", program},
    {7, "IBV_WC_BAD_RESP_ERR", "peer", "The peer answered with something that does not fit the request.",
     "Compare the firmware of both adapters, and look for two hosts with one address."},
    {8, "IBV_WC_LOC_ACCESS_ERR", "local", "A write with immediate data arrived for memory that does not allow it.", program},
    {9, "IBV_WC_REM_INV_REQ_ERR", "peer", "The peer refused the request as invalid.",
     "Compare the MTUs of both hosts, then the sizes and rights of the two queue pairs."},
    {10, "IBV_WC_REM_ACCESS_ERR", "peer", "The peer's key or range was wrong, or its memory was gone.",
     "See whether the peer was ending or had freed that memory. The network is not at fault."},
    {11, "IBV_WC_REM_OP_ERR", "peer", "The peer took the request, and could not carry it out.",
     "Look in the peer's log for its own status, which is often 4."},
    {12, "IBV_WC_RETRY_EXC_ERR", "path", "The peer answered none of the retries, which take about 30 s under NCCL. "
     "The host that prints this is a witness, and seldom the cause.",
     "First see whether the peer's process had died. If the job never ran, check addresses and partitions with "
     "rdmans check on both hosts. If it had run for a while, look for a link that went down or lost packets, with "
     "rdmastat faults on both hosts and with ibfabricerr faults."},
    {13, "IBV_WC_RNR_RETRY_EXC_ERR", "peer", "The peer answered, but never had a receive buffer ready.",
     "See whether the peer's process hangs. The network is not at fault."},
    {14, "IBV_WC_LOC_RDD_VIOL_ERR", "local", "The queue pair is not in its context's reliable datagram domain.", unused},
    {15, "IBV_WC_REM_INV_RD_REQ_ERR", "peer", "The peer refused a reliable datagram request.",
     "On EFA, the peer's queue pair or address was unknown: see whether its process had ended."},
    {16, "IBV_WC_REM_ABORT_ERR", "peer", "The peer broke off the operation.", "See whether the peer's process was ending."},
    {17, "IBV_WC_INV_EECN_ERR", "local", "There is no reliable datagram context of that number.", unused},
    {18, "IBV_WC_INV_EEC_STATE_ERR", "local", "The reliable datagram context was in the wrong state.", unused},
    {19, "IBV_WC_FATAL_ERR", "local", "The adapter has failed.", adapter},
    {20, "IBV_WC_RESP_TIMEOUT_ERR", "path", "An answer did not come in time.",
     "Proceed as for status 12: see whether the peer had died, then look at the links."},
    {21, "IBV_WC_GENERAL_ERR", "local", "The adapter reported an error that has no other status.", adapter},
    {22, "IBV_WC_TM_ERR", "local", "An operation on the adapter's list of tags failed.", program},
    {23, "IBV_WC_TM_RNDV_INCOMPLETE", "none", "The adapter matched a large message, and left its transfer to the program.",
     "Nothing. MPI libraries finish the transfer themselves."},
  });
  // clang-format on
  return table;
}

}  // namespace rdmakit
