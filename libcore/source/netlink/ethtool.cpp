#include "source/netlink/ethtool.hpp"

#include <fmt/format.h>
#include <libmnl/libmnl.h>
#include <linux/dcbnl.h>
#include <linux/ethtool.h>
#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "base/fd.hpp"
#include "base/text.hpp"
#include "source/netlink/channel.hpp"

namespace rdmakit {
namespace {

/// The driver or the kernel does not offer it, or the netdev has gone.
bool means_not_offered(int error) {
  return error == EOPNOTSUPP || error == ENOENT || error == EINVAL || error == ENODEV;
}

/// One of the ioctl's structures, which ends in an array.
template <class Head>
class IoctlBuffer {
 public:
  /// Most kernels fill in as many entries as there are by now, whatever room the caller has. So there is room
  /// for the most that we accept. Pages that stay untouched cost nothing.
  IoctlBuffer(const Head& head, size_t room)
      : bytes_(std::make_unique_for_overwrite<char[]>(sizeof head + room)) {
    std::memcpy(bytes_.get(), &head, sizeof head);
  }

  /// Returns an errno.
  int call(const Fd& socket, const std::string& netdev) {
    ifreq request{};
    netdev.copy(request.ifr_name, IFNAMSIZ - 1);
    request.ifr_data = bytes_.get();
    return ::ioctl(socket.get(), SIOCETHTOOL, &request) == 0 ? 0 : errno;
  }
  const Head* operator->() const { return reinterpret_cast<const Head*>(bytes_.get()); }
  const char* entries() const { return bytes_.get() + sizeof(Head); }

 private:
  std::unique_ptr<char[]> bytes_;
};

template <class Number>
Number number_at(const char* bytes) {
  Number number{};
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

/// EAGAIN if the count changed on the way, as it does with the number of channels.
int try_statistics(const Fd& socket, const std::string& netdev, Statistics& statistics) {
  IoctlBuffer sets(ethtool_sset_info{.cmd = ETHTOOL_GSSET_INFO, .sset_mask = 1U << ETH_SS_STATS},
                   sizeof(uint32_t));
  if (const int error = sets.call(socket, netdev)) return error;
  const uint32_t count = sets->sset_mask != 0 ? number_at<uint32_t>(sets.entries()) : 0;
  if (count == 0) return 0;
  if (count > most_statistics) return EFBIG;

  IoctlBuffer names(ethtool_gstrings{ETHTOOL_GSTRINGS, ETH_SS_STATS, count},
                    most_statistics * ETH_GSTRING_LEN);
  IoctlBuffer values(ethtool_stats{ETHTOOL_GSTATS, count}, most_statistics * sizeof(uint64_t));
  if (const int error = names.call(socket, netdev)) return error;
  if (const int error = values.call(socket, netdev)) return error;
  if (names->len != count || values->n_stats != count) return EAGAIN;
  statistics.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    const char* name = names.entries() + i * ETH_GSTRING_LEN;
    statistics.emplace_back(trim({name, ::strnlen(name, ETH_GSTRING_LEN)}),
                            number_at<uint64_t>(values.entries() + i * sizeof(uint64_t)));
  }
  return 0;
}

template <class Header>
std::span<const std::byte> bytes_of(const Header& header) {
  return std::as_bytes(std::span(&header, 1));
}

class LinkQuery {
 public:
  explicit LinkQuery(const std::string& netdev) : netdev_(netdev) {}

  EthtoolAnswer run() {
    attempt([&] { ask_pfc(); });
    attempt([&] {
      NetlinkChannel channel(open_netlink_socket(NETLINK_GENERIC));
      const uint16_t family = find_family(channel);
      attempt([&] { ask_pause(channel, family); });
      attempt([&] { ask_fec(channel, family); });
    });
    return std::move(answer_);
  }

  std::string module_page(std::optional<uint8_t> page) {
    constexpr uint32_t half = 128;
    constexpr uint8_t i2c_address = 0x50;
    std::string bytes;
    attempt([&] {
      NetlinkChannel channel(open_netlink_socket(NETLINK_GENERIC));
      const auto fill = [&](nlmsghdr* message) {
        put_header(message, ETHTOOL_A_MODULE_EEPROM_HEADER, 0);
        mnl_attr_put_u32(message, ETHTOOL_A_MODULE_EEPROM_OFFSET, page ? half : 0);
        mnl_attr_put_u32(message, ETHTOOL_A_MODULE_EEPROM_LENGTH, half);
        mnl_attr_put_u8(message, ETHTOOL_A_MODULE_EEPROM_PAGE, page.value_or(0));
        mnl_attr_put_u8(message, ETHTOOL_A_MODULE_EEPROM_I2C_ADDRESS, i2c_address);
      };
      channel.ask(find_family(channel),
                  bytes_of(genlmsghdr{ETHTOOL_MSG_MODULE_EEPROM_GET, ETHTOOL_GENL_VERSION}), fill,
                  [&](const NetlinkAttributes& reply) {
                    bytes = reply.payload_of(ETHTOOL_A_MODULE_EEPROM_DATA).value_or("");
                  });
    });
    return bytes;
  }

 private:
  void put_header(nlmsghdr* message, uint16_t header, uint32_t flags) const {
    nlattr* nest = mnl_attr_nest_start(message, header);
    mnl_attr_put_strz(message, ETHTOOL_A_HEADER_DEV_NAME, netdev_.c_str());
    mnl_attr_put_u32(message, ETHTOOL_A_HEADER_FLAGS, flags);
    mnl_attr_nest_end(message, nest);
  }

  void attempt(const std::function<void()>& request) {
    try {
      request();
    } catch (const NetlinkError& error) {
      if (answer_.error == 0 && !means_not_offered(error.number())) answer_.error = error.number();
    }
  }

  void keep(const char* name, std::optional<uint64_t> value) {
    if (value) answer_.values.emplace_back(name, *value);
  }

  void ask_pfc() {
    NetlinkChannel(open_netlink_socket(NETLINK_ROUTE))
        .ask(
            RTM_GETDCB, bytes_of(dcbmsg{AF_UNSPEC, DCB_CMD_IEEE_GET}),
            [&](nlmsghdr* message) { mnl_attr_put_strz(message, DCB_ATTR_IFNAME, netdev_.c_str()); },
            [&](const NetlinkAttributes& reply) {
              const NetlinkAttributes ieee = reply.nest(DCB_ATTR_IEEE);
              const auto pfc = ieee.payload_of(DCB_ATTR_IEEE_PFC).value_or("");
              if (pfc.size() < sizeof(ieee_pfc)) return;
              keep(link_setting::pfc, number_at<ieee_pfc>(pfc.data()).pfc_en);
              keep_dscp_map(ieee.structures(DCB_ATTR_IEEE_APP_TABLE));
            });
  }

  void keep_dscp_map(const std::vector<std::string_view>& entries) {
    keep(link_setting::has_dscp_map, 1);
    for (const std::string_view entry : entries) {
      const dcb_app app = entry.size() >= sizeof(dcb_app) ? number_at<dcb_app>(entry.data()) : dcb_app();
      if (app.selector == IEEE_8021QAZ_APP_SEL_DSCP)
        answer_.values.emplace_back(fmt::format("{}{}", link_setting::dscp_prefix, app.protocol),
                                    app.priority);
    }
  }

  static uint16_t find_family(NetlinkChannel& channel) {
    std::optional<uint16_t> family;
    channel.ask(
        GENL_ID_CTRL, bytes_of(genlmsghdr{CTRL_CMD_GETFAMILY, 1}),
        [](nlmsghdr* message) { mnl_attr_put_strz(message, CTRL_ATTR_FAMILY_NAME, ETHTOOL_GENL_NAME); },
        [&](const NetlinkAttributes& reply) { family = reply.u16(CTRL_ATTR_FAMILY_ID); });
    if (!family) throw NetlinkError(ENOENT);
    return *family;
  }

  void ask_ethtool(NetlinkChannel& channel, uint16_t family, uint8_t command, uint16_t header,
                   const NetlinkChannel::Handler& handle) const {
    const auto fill = [&](nlmsghdr* message) {
      put_header(message, header, ETHTOOL_FLAG_STATS | ETHTOOL_FLAG_COMPACT_BITSETS);
    };
    channel.ask(family, bytes_of(genlmsghdr{command, ETHTOOL_GENL_VERSION}), fill, handle);
  }

  void ask_pause(NetlinkChannel& channel, uint16_t family) {
    ask_ethtool(channel, family, ETHTOOL_MSG_PAUSE_GET, ETHTOOL_A_PAUSE_HEADER,
                [&](const NetlinkAttributes& reply) {
                  const NetlinkAttributes statistics = reply.nest(ETHTOOL_A_PAUSE_STATS);
                  keep(link_setting::sends_pause, reply.u8(ETHTOOL_A_PAUSE_TX));
                  keep(link_setting::obeys_pause, reply.u8(ETHTOOL_A_PAUSE_RX));
                  keep("standard_tx_pause_frames", statistics.u64(ETHTOOL_A_PAUSE_STAT_TX_FRAMES));
                  keep("standard_rx_pause_frames", statistics.u64(ETHTOOL_A_PAUSE_STAT_RX_FRAMES));
                });
  }

  void ask_fec(NetlinkChannel& channel, uint16_t family) {
    ask_ethtool(channel, family, ETHTOOL_MSG_FEC_GET, ETHTOOL_A_FEC_HEADER,
                [&](const NetlinkAttributes& reply) {
                  const NetlinkAttributes statistics = reply.nest(ETHTOOL_A_FEC_STATS);
                  // Each is an array: the total, then the lanes. It is empty if the driver does not count
                  // that.
                  const auto total = [&](uint16_t type) {
                    const std::string_view array = statistics.payload_of(type).value_or("");
                    return array.size() >= sizeof(uint64_t) ? std::optional(number_at<uint64_t>(array.data()))
                                                            : std::nullopt;
                  };
                  keep(link_setting::fec, reply.u32(ETHTOOL_A_FEC_ACTIVE));
                  keep("standard_fec_corrected_blocks", total(ETHTOOL_A_FEC_STAT_CORRECTED));
                  keep("standard_fec_uncorrectable_blocks", total(ETHTOOL_A_FEC_STAT_UNCORR));
                  keep("standard_fec_corrected_bits", total(ETHTOOL_A_FEC_STAT_CORR_BITS));
                });
  }

  const std::string& netdev_;
  EthtoolAnswer answer_;
};

}  // namespace

EthtoolAnswer ask_driver_statistics(const std::string& netdev) {
  constexpr int attempts = 3;
  // Any socket will do, and a hardened service may be allowed no IP socket.
  const Fd socket(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (!socket) return {{}, errno};
  EthtoolAnswer answer{{}, EAGAIN};
  for (int attempt = 0; attempt < attempts && answer.error == EAGAIN; ++attempt)
    answer.error = try_statistics(socket, netdev, answer.values);
  if (means_not_offered(answer.error)) answer.error = 0;
  return answer;
}

std::string ask_module_page(const std::string& netdev, std::optional<uint8_t> page) {
  return LinkQuery(netdev).module_page(page);
}

EthtoolAnswer ask_link_settings(const std::string& netdev) {
  return LinkQuery(netdev).run();
}

}  // namespace rdmakit
