// Everything that rdmans parses: netlink answers, procfs and cgroup files, runtimes' state and targets.
#include <linux/netlink.h>

#include <cstdint>
#include <cstring>
#include <string>

#include "analysis/owners/holdings.hpp"
#include "analysis/owners/target.hpp"
#include "source/netlink/rdma_netlink.hpp"
#include "source/owners/cgroup_text.hpp"
#include "source/owners/process_rights.hpp"
#include "source/owners/processes.hpp"
#include "source/owners/runtime_files.hpp"
#include "source/owners/slurm_jobs.hpp"

using namespace rdmakit;

namespace {

/// Answers each request with the input as a message's attributes, and then with the input as a datagram.
class EchoKernel : public NetlinkTransport {
 public:
  explicit EchoKernel(std::string_view input) : input_(input.substr(0, 8192)) {}

  void send(std::string_view datagram) override {
    std::memcpy(&header_, datagram.data(), sizeof header_);
    step_ = 0;
  }

  size_t receive(std::span<char> buffer) override {
    ++step_;
    if (step_ == 2 && input_.size() % 2 == 1) return input_.copy(buffer.data(), buffer.size());
    const size_t payload = step_ == 1 ? input_.copy(buffer.data() + sizeof header_, input_.size()) : 0;
    if (step_ > 1) header_.nlmsg_type = NLMSG_DONE;
    header_.nlmsg_len = static_cast<uint32_t>(sizeof header_ + payload);
    std::memcpy(buffer.data(), &header_, sizeof header_);
    return header_.nlmsg_len;
  }

 private:
  std::string_view input_;
  nlmsghdr header_{};
  int step_ = 0;
};

template <class Parse>
void tolerate_refusal(const Parse& parse) {
  try {
    parse();
  } catch (const Error&) {
    // Refusing is fine.
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const InputFile file{"input", std::string(reinterpret_cast<const char*>(data), size)};
  const std::string& text = file.text;
  parse_placement(text, {{"/one", {"one", "runc"}}});
  parse_step_daemon_title(text);
  parse_rdma_cgroup(text);
  parse_namespace_link(text);
  find_status_number(text, "Tgid");
  find_cgroup_directory(text, "devices");
  parse_file_identity(text);
  WorkloadProcess process;
  parse_memlock_limits(text, process);
  parse_kubelet_log_name(text);
  find_home_directory(text, 0);
  tolerate_refusal([&] { parse_target(text); });
  tolerate_refusal([&] {
    parse_docker_container(file);
    parse_docker_data_root(file);
    parse_bundle_annotations(file);
    parse_storage_names(file);
    parse_runtime_cgroups(file);
  });
  tolerate_refusal([&] {
    RdmaNetlink netlink(std::make_unique<EchoKernel>(text));
    netlink.devices();
    netlink.port_statistics(0, 1);
    netlink.port_netdevs(0);
    tally_objects("device", netlink.objects(0), {{1, {1}}, {2, {}}});
  });
  return 0;
}
