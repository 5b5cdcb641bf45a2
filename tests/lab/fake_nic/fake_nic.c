// A kernel module for the guest: two Ethernet ports, fake0 and fake1, that answer ethtool and dcb as a RoCE adapter
// does. No device that QEMU emulates has PFC, or counts pauses and FEC.
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/module.h>
#include <net/dcbnl.h>

#define PORTS 2
#define QUEUES 3000

static const char *const names[] = {"rx_crc_errors_phy", "rx_prio3_discards", "tx_pause_storm_error_events"};

// Every count is a multiple of this, so a test makes them all rise by raising it.
static unsigned int scale = 1;
module_param(scale, uint, 0644);
// Lists one counter more each time that it is asked, as a driver does whose channels are being changed.
static bool growing;
module_param(growing, bool, 0644);

// The memory of both ports' module: its lower half, then pages 0 to 0x11. A test fills it by writing this parameter.
static u8 memory[19 * 128];
static int set_memory(const char *hex, const struct kernel_param *parameter) {
  u8 half;
  if (hex2bin(&half, hex, 1) || half >= 19) return -EINVAL;
  return hex2bin(memory + 128 * half, hex + 2, 128);
}
module_param_call(half_page, set_memory, NULL, NULL, 0200);

struct port {
  u64 number;
  u8 pfc;
  unsigned int queues;
};

static struct net_device *netdevs[PORTS];

static struct port *port_of(struct net_device *netdev) {
  return netdev_priv(netdev);
}

// Beyond 32 bits, and different for each counter and port.
static u64 count(struct net_device *netdev, u64 counter) {
  return scale * ((1ULL << 33) + 1000 * port_of(netdev)->number + counter);
}

static int get_sset_count(struct net_device *netdev, int set) {
  if (set != ETH_SS_STATS) return -EOPNOTSUPP;
  port_of(netdev)->queues += growing;
  return ARRAY_SIZE(names) + port_of(netdev)->queues;
}

static void get_strings(struct net_device *netdev, u32 set, u8 *text) {
  unsigned int i;
  for (i = 0; i < ARRAY_SIZE(names); ++i) ethtool_sprintf(&text, "%s", names[i]);
  for (i = 0; i < port_of(netdev)->queues; ++i) ethtool_sprintf(&text, "rx%u_packets", i);
}

static void get_ethtool_stats(struct net_device *netdev, struct ethtool_stats *head, u64 *values) {
  unsigned int i;
  for (i = 0; i < ARRAY_SIZE(names) + port_of(netdev)->queues; ++i) values[i] = count(netdev, i);
}

static void get_pauseparam(struct net_device *netdev, struct ethtool_pauseparam *pause) {
  pause->rx_pause = 1;
}

static void get_pause_stats(struct net_device *netdev, struct ethtool_pause_stats *stats) {
  stats->tx_pause_frames = count(netdev, 101);
  stats->rx_pause_frames = count(netdev, 102);
}

static int get_fecparam(struct net_device *netdev, struct ethtool_fecparam *fec) {
  fec->fec = ETHTOOL_FEC_AUTO;
  fec->active_fec = ETHTOOL_FEC_RS;
  return 0;
}

// One by lane, one as a total, and corrected bits not at all.
static void get_fec_stats(struct net_device *netdev, struct ethtool_fec_stats *stats) {
  stats->corrected_blocks.lanes[0] = count(netdev, 201);
  stats->corrected_blocks.lanes[1] = count(netdev, 202);
  stats->uncorrectable_blocks.total = count(netdev, 203);
}

static int get_module_page(struct net_device *netdev, const struct ethtool_module_eeprom *request,
                           struct netlink_ext_ack *ack) {
  if (!memory[0] || request->page > 0x11) return -EIO;
  memcpy(request->data, memory + 128 * request->page + request->offset, request->length);
  return request->length;
}

static int get_pfc(struct net_device *netdev, struct ieee_pfc *pfc) {
  pfc->pfc_cap = 8;
  pfc->pfc_en = port_of(netdev)->pfc;
  return 0;
}

static int set_pfc(struct net_device *netdev, struct ieee_pfc *pfc) {
  port_of(netdev)->pfc = pfc->pfc_en;
  return 0;
}

static netdev_tx_t drop(struct sk_buff *packet, struct net_device *netdev) {
  dev_kfree_skb_any(packet);
  return NETDEV_TX_OK;
}

static const struct ethtool_ops ethtool = {
    .get_link = ethtool_op_get_link,
    .get_sset_count = get_sset_count,
    .get_strings = get_strings,
    .get_ethtool_stats = get_ethtool_stats,
    .get_pauseparam = get_pauseparam,
    .get_pause_stats = get_pause_stats,
    .get_fecparam = get_fecparam,
    .get_fec_stats = get_fec_stats,
    .get_module_eeprom_by_page = get_module_page,
};
static const struct dcbnl_rtnl_ops dcb = {.ieee_getpfc = get_pfc, .ieee_setpfc = set_pfc};
static const struct net_device_ops operations = {.ndo_start_xmit = drop, .ndo_set_mac_address = eth_mac_addr};

// It is never unloaded: the guest ends with the test.
static int __init add_ports(void) {
  int i, error;
  for (i = 0; i < PORTS; ++i) {
    netdevs[i] = alloc_netdev(sizeof(struct port), "fake%d", NET_NAME_ENUM, ether_setup);
    if (!netdevs[i]) return -ENOMEM;
    *port_of(netdevs[i]) = (struct port){.number = i, .queues = QUEUES};
    netdevs[i]->netdev_ops = &operations;
    netdevs[i]->ethtool_ops = &ethtool;
    netdevs[i]->dcbnl_ops = &dcb;
    netdevs[i]->max_mtu = 9000;
    eth_hw_addr_random(netdevs[i]);
    error = register_netdev(netdevs[i]);
    if (error) return error;
  }
  return 0;
}

module_init(add_ports);
MODULE_DESCRIPTION("Ethernet ports for rdmakit's tests");
MODULE_LICENSE("Apache-2.0");
