// hold_qps DEVICE QPS BYTES READY_FILE [orphans]
// Holds one CQ, one MR of BYTES and QPS queue pairs until it is killed. READY_FILE appears once they exist.
// As in NCCL, threads make them. The first QP, which is in INIT, comes from a thread that lives on, and all
// else from one that ends. With "orphans" that first thread ends too, so the kernel names no thread at all.
#include <infiniband/verbs.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

namespace {

template <class Pointer>
Pointer* need(Pointer* made, const char* what) {
  if (made != nullptr) return made;
  std::perror(what);
  std::_Exit(1);
}

ibv_context* open_device(const std::string& name) {
  for (ibv_device** device = need(ibv_get_device_list(nullptr), "devices"); *device != nullptr; ++device) {
    if (name == ibv_get_device_name(*device)) return ibv_open_device(*device);
  }
  return nullptr;
}

ibv_qp* create_qp(ibv_pd* pd, ibv_cq* cq) {
  ibv_qp_init_attr wanted{.send_cq = cq, .recv_cq = cq, .cap = {1, 1, 1, 1, 0}, .qp_type = IBV_QPT_RC};
  return need(ibv_create_qp(pd, &wanted), "QP");
}

void create_first_qp(ibv_pd* pd, ibv_cq* cq) {
  ibv_qp_attr init{.qp_state = IBV_QPS_INIT, .port_num = 1};
  const int changes = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
  if (ibv_modify_qp(create_qp(pd, cq), &init, changes) != 0) std::_Exit(1);
}

[[noreturn]] void announce_and_wait(const char* ready_file) {
  std::ofstream(ready_file) << "ready\n";
  for (;;) pause();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 5) return 2;
  const bool orphans = argc > 5;
  std::vector<char> memory(std::stoul(argv[3]));
  ibv_pd* pd = nullptr;
  ibv_cq* cq = nullptr;
  std::thread([&] {
    ibv_context* context = need(open_device(argv[1]), argv[1]);
    pd = need(ibv_alloc_pd(context), "PD");
    cq = need(ibv_create_cq(context, 4, nullptr, nullptr, 0), "CQ");
    need(ibv_reg_mr(pd, memory.data(), memory.size(), unsigned{IBV_ACCESS_LOCAL_WRITE}), "MR");
    for (int made = 1; made < std::stoi(argv[2]); ++made) create_qp(pd, cq);
  }).join();
  std::thread([&] {
    create_first_qp(pd, cq);
    if (!orphans) announce_and_wait(argv[4]);
  }).join();
  announce_and_wait(argv[4]);
}
