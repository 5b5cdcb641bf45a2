#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/value.hpp"
#include "model/guid.hpp"

namespace rdmakit {

/// An adapter's name as hosts set it, taken apart: "gpu001.cluster mlx5_0". What it lacks is empty.
struct NodeName {
  std::string_view host;
  std::string_view domain;
  std::string_view device;
  size_t words = 0;

  explicit NodeName(std::string_view name);
};

bool has_wildcard(std::string_view entry);
/// For names in lower case. A pattern matches only a name of its own form: a short one, one with a domain,
/// or a whole description. So gpu*1 does not match "gpu002 mlx5_1".
bool name_matches(const std::string& pattern, const std::string& name);

/// Where something was found or happened: a host, a switch or an adapter, or one of their ports. It owns its
/// names, so it may outlive the reading that it comes from, and it is cheap to copy.
class Place {
 public:
  /// Decides by which of its names people and programs are told of it.
  enum class SeenFrom { fabric, host, fleet, trace };

  /// What all ports of one switch or adapter share. What is not known is empty.
  struct Names {
    std::string host;  ///< Without its domain.
    std::string domain;
    std::string device;  ///< "mlx5_0", or the PCI address of an adapter that has no RDMA device.
    std::optional<Guid> guid;
    std::string name;   ///< On the fabric.
    std::string owner;  ///< The container or job whose view of the host this is.
    SeenFrom seen_from = SeenFrom::fabric;
    std::string title;     ///< The name, with the GUID where the name alone would not tell it from others.
    std::string landmark;  ///< The hosts on a switch that has no name of its own.
    bool is_switch = false;
    bool is_nameless = false;
    bool name_is_shared = false;  ///< So its host is only a guess.
  };

  /// The fabric as a whole.
  Place() = default;
  explicit Place(Names names, std::optional<unsigned> port = {}, std::string label = {})
      : names_(std::make_shared<const Names>(std::move(names))), port_(port), label_(std::move(label)) {}

  /// A port of the same switch or adapter.
  Place at_port(std::optional<unsigned> port, std::string label = {}) const;
  Place whole() const { return at_port({}); }

  const Names& names() const;
  const std::string& host() const { return names().host; }
  const std::string& device() const { return names().device; }
  const std::string& name() const { return names().name; }
  std::optional<Guid> guid() const { return names().guid; }
  bool is_switch() const { return names().is_switch; }
  std::optional<unsigned> port() const { return port_; }
  /// The port's name on the front panel.
  const std::string& label() const { return label_; }
  /// Empty unless there are several.
  const std::string& subnet() const { return subnet_; }
  void set_subnet(std::string subnet) { subnet_ = std::move(subnet); }
  /// The first plane that is at fault, unless all are. It is the same place whatever its plane.
  std::optional<unsigned> plane() const {
    return plane_ != 0 ? std::optional<unsigned>(plane_) : std::nullopt;
  }
  void set_plane(unsigned plane) { plane_ = plane; }

  /// The same in every sweep, and for an adapter whether it is seen from its host or from the fabric. A place
  /// without a GUID goes by its name, and its key is valid while it lives.
  using Key = std::tuple<std::optional<Guid>, std::optional<unsigned>, std::string_view>;
  Key key() const;

  /// For a sentence: "leaf003 port 3 (1/2/1)", "mlx5_0/1", or in a fleet "gpu7 mlx5_0/1".
  std::string text() const;
  /// The same with all that helps to find it: a switch's landmark, or a workload's name.
  std::string heading() const;

 private:
  std::string port_suffix() const;

  std::shared_ptr<const Names> names_;
  std::optional<unsigned> port_;
  unsigned plane_ = 0;
  std::string label_;
  std::string subnet_;
};

using Places = std::vector<Place>;

/// A host as it sees itself. `name` may have a domain.
Place host_place(std::string_view name, std::string owner = {});
/// One of that host's adapters.
Place device_place(const Place& host, std::string device, std::optional<Guid> guid = {});

/// One of several subnets as a whole.
Place subnet_place(const std::string& subnet);

/// " (subnet mlx5_4)", where there are several.
std::string subnet_suffix(const Places& ends);
/// "leaf003 port 2 <-> node00061 mlx5_0 port 1", with that suffix.
std::string heading_of(const Places& ends);
/// The first few, and how many more there are: "a, b, c and 9 more".
std::string some_of(std::vector<std::string> texts, size_t most);
std::string some_places(const Places& places, size_t most);

/// "mlx5_0", or "mlx5_0/2" for any port but the first.
std::string short_port_name(std::string_view device, unsigned port);

}  // namespace rdmakit
