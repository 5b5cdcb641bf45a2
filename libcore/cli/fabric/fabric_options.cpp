#include "cli/fabric/fabric_options.hpp"

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "source/settings/host_settings.hpp"

namespace rdmakit {
namespace {

Options selection_options(PortFilter& selection) {
  const auto type_flag = [&selection](const char* name, const char* help, NodeType type) {
    return rare(
        Option{name, "", help, [&selection, type](const std::string&) { selection.types.push_back(type); }});
  };
  const auto add_names = [&selection](const std::string& list) {
    const auto names = expand_hostlist(list);
    selection.names.insert(selection.names.end(), names.begin(), names.end());
  };
  const auto add_guids = [&selection](const std::string& list) {
    const auto entries = split(list, ',');
    if (entries.empty()) throw UsageError("the value is empty");
    for (const std::string_view entry : entries) {
      const size_t slash = entry.find('/');
      const auto guid = parse_hex(entry.substr(0, slash));
      const std::string port(slash != std::string_view::npos ? entry.substr(slash + 1) : "");
      if (!guid || entry.ends_with('/') || port.find_first_not_of("0123456789/") != std::string::npos)
        throw UsageError("{} is not a GUID such as 0x0002c90300001234", excerpt(entry));
      selection.guids.push_back({*guid, port});
    }
  };
  return {
      {"--nodes", "HOSTLIST",
       "Only these nodes and the far ends of their cables: gpu[001-064],leaf7, 'gpu*', "
       "lid:12 or, for one cable, leaf7/3 or leaf7/1/2/1",
       add_names},
      rare(Option{"-G,--guid", "GUID",
                  "Only the node or port with this GUID; GUID/PORT is one port of a node", add_guids}),
      type_flag("--switch", "Only ports of switches", NodeType::switch_),
      type_flag("--ca", "Only ports of adapters", NodeType::ca),
      type_flag("--router", "Only ports of routers", NodeType::router),
  };
}

Option name_map_option(std::string& name_map) {
  return rare(text_option("--node-name-map", "FILE",
                          "Names for node GUIDs (default /etc/rdma/ib-node-name-map, if it exists)",
                          name_map));
}

}  // namespace

Options FabricOptions::naming_options() {
  return selection_options(ports) + Options{name_map_option(name_map)};
}

Options FabricOptions::options() {
  return selection_options(ports) + access_options();
}

Options FabricOptions::access_options() {
  MadOptions& mad = local.mad;
  const Options usual{
      name_map_option(name_map),
      text_option("-C,--Ca", "DEVICE",
                  "The local adapter, or several with commas between them (default: ibdiag.conf's, or one on "
                  "each subnet)",
                  local.port.adapters),
      rare(integer_option("-P,--Port", "N", "The local adapter's port", local.port.number, 0, 254)),
      rare(seconds_option("--deadline", "End a sweep after this long, such as 30 or 2m, with what was read",
                          local.time_limit, 0.001, 86400)),
  };
  const Options tuning{
      timeout_option(
          "Milliseconds, or a time such as 1s, to wait for a reply before asking again (default 200)",
          mad.timeout, std::chrono::minutes(1)),
      integer_option("--retries", "N", "Times to repeat a query that got no reply (default 3)", mad.retries,
                     0, 100),
      {"-y,--m_key", "KEY",
       "The M_Key for subnet management queries (default: from guid2mkey or ibdiag.conf)",
       [this](const std::string& text) { key = parse_m_key(text); }},
      text_option("--m_key-dir", "DIR",
                  "Where the subnet manager keeps guid2mkey and neighbors (default /var/cache/opensm)",
                  key_directory),
      text_option("-z,--config", "FILE",
                  "The settings of infiniband-diags (default /etc/infiniband-diags/ibdiag.conf)",
                  diags_config),
      integer_option("--sl", "N", "The service level for counter queries (default 0)", mad.service_level, 0,
                     15),
      integer_option("--pkey-index", "N", "The P_Key index for counter queries (default 0)",
                     local.pkey_index),
      integer_option("--smp-window", "N", "Most subnet management queries in flight (default 8)",
                     mad.smp_window, 1, 64),
      integer_option("--pma-window", "N", "Most counter queries in flight (default 128)", mad.pma_window, 1,
                     256),
      choice_option("--discovery", "METHOD", "How to find the topology (default native)", local.discovery,
                    {{"native", DiscoveryMethod::native}, {"libibnetdisc", DiscoveryMethod::libibnetdisc}}),
      text_option("--load-cache", "FILE", "Take the topology from a file that ibnetdiscover --cache wrote",
                  local.cache),
  };
  return usual + rare(tuning, Shown::as_tuning);
}

}  // namespace rdmakit
