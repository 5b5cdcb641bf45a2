#include "analysis/owners/target.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

/// In the order of Target::Kind.
constexpr std::array<std::string_view, 5> target_kinds{"container", "pod", "job", "netns", "pid"};

class TargetSearch {
 public:
  TargetSearch(const Target& target, const std::vector<Owner>& owners, const Census& census)
      : target_(target), name_(target.name), owners_(owners), census_(census) {}

  std::vector<size_t> find() const {
    switch (target_.kind) {
      case Target::Kind::container:
        return find_container();
      case Target::Kind::pod:
        return find_pod();
      case Target::Kind::job:
        return where([&](const Owner& owner) { return owner.job == name_ || owner.sluid == name_; });
      case Target::Kind::netns:
        return find_namespace();
      case Target::Kind::pid:
        break;
    }
    return where([&](const Owner& owner) {
      return std::binary_search(owner.pids.begin(), owner.pids.end(), target_.pid);
    });
  }

  [[noreturn]] void give_up() const {
    std::vector<std::string> names;
    for (const Owner& owner : owners_) {
      const auto& name = target_.kind == Target::Kind::pod ? owner.record.pod : owner.record.name;
      if (name && target_.kind != Target::Kind::pid && target_.kind != Target::Kind::job)
        names.push_back(*name);
    }
    const auto guess = closest_match(name_, names);
    throw UsageError("there is no {} {}{}", target_kinds[static_cast<size_t>(target_.kind)], excerpt(name_),
                     census_.partial ? " among the processes that can be seen; run it as root on the host"
                     : guess         ? fmt::format("; did you mean '{}'?", *guess)
                                     : "; 'rdmans list' shows who uses RDMA");
  }

 private:
  using Describe = std::function<std::string(const Owner&)>;

  std::vector<size_t> where(const std::function<bool(const Owner&)>& matches) const {
    std::vector<size_t> found;
    for (size_t i = 0; i < owners_.size(); ++i) {
      if (matches(owners_[i])) found.push_back(i);
    }
    return found;
  }

  std::vector<size_t> without_sandboxes(std::vector<size_t> found) const {
    const auto is_sandbox = [&](size_t i) { return owners_[i].record.sandbox; };
    if (!std::all_of(found.begin(), found.end(), is_sandbox)) std::erase_if(found, is_sandbox);
    return found;
  }

  /// Owners that `describe` tells apart are different answers.
  std::vector<size_t> unambiguous(std::vector<size_t> found, const Describe& describe) const {
    constexpr size_t most_listed = 20;
    std::vector<std::string> candidates;
    for (const size_t i : found) {
      std::string text = describe(owners_[i]);
      if (candidates.empty() || candidates.back() != text) candidates.push_back(std::move(text));
    }
    if (candidates.size() <= 1) return found;
    const size_t count = candidates.size();
    if (count > most_listed) {
      candidates.resize(most_listed);
      candidates.push_back(fmt::format("and {} more", count - most_listed));
    }
    throw UsageError("{} could mean {}", excerpt(name_), join(candidates, ", "));
  }

  /// As in container tools, a whole id wins over a name, and a name over a prefix.
  std::vector<size_t> find_container() const {
    const auto named = [](const Owner& owner) {
      return owner.kind == OwnerKind::container || owner.kind == OwnerKind::host;
    };
    auto found = where([&](const Owner& owner) { return named(owner) && owner.id == name_; });
    if (found.empty()) {
      found = where([&](const Owner& owner) {
        return named(owner) && (owner.record.name == name_ || (owner.record.pod && owner.label() == name_));
      });
    }
    if (found.empty()) {
      const std::string prefix = to_lower(name_);
      found = where([&](const Owner& owner) {
        return owner.kind == OwnerKind::container && to_lower(owner.id).starts_with(prefix);
      });
    }
    return unambiguous(std::move(found), [&](const Owner& owner) {
      // Enough of the id to tell it from one that shares the prefix.
      const std::string id = owner.id.substr(0, std::max(owner.short_id().size(), name_.size() + 4));
      return owner.label() == owner.short_id() ? id : fmt::format("{} ({})", id, owner.label());
    });
  }

  std::vector<size_t> find_pod() const {
    const auto full_name = [](const Owner& owner) {
      return fmt::format("{}/{}", owner.record.pod_namespace.value_or(""), owner.record.pod.value_or(""));
    };
    auto found = where([&](const Owner& owner) {
      return owner.record.pod && (owner.record.pod == name_ || full_name(owner) == name_);
    });
    return without_sandboxes(
        unambiguous(std::move(found), [&](const Owner& owner) { return "pod:" + full_name(owner); }));
  }

  /// By any of its names, or by its number.
  std::vector<size_t> find_namespace() const {
    auto id = parse_integer<NamespaceId>(name_);
    for (const auto& [known, names] : census_.netns_names) {
      if (std::find(names.begin(), names.end(), name_) != names.end()) id = known;
    }
    return without_sandboxes(where([&](const Owner& owner) { return id && owner.namespaces.contains(*id); }));
  }

  const Target& target_;
  const std::string& name_;
  const std::vector<Owner>& owners_;
  const Census& census_;
};

}  // namespace

Target parse_target(std::string_view text) {
  text = trim(text);
  const size_t colon = text.find(':');
  Target target{.name = std::string(trim(text.substr(colon + 1)))};
  if (colon != std::string_view::npos) {
    const auto* kind = std::find(target_kinds.begin(), target_kinds.end(), to_lower(text.substr(0, colon)));
    if (kind == target_kinds.end()) {
      throw UsageError(
          "{} is not a container's name or id, pod:[NAMESPACE/]NAME, job:ID, netns:NAME or pid:N",
          excerpt(text));
    }
    target.kind = static_cast<Target::Kind>(kind - target_kinds.begin());
  }
  if (target.name.empty()) throw UsageError("{} names nothing", excerpt(text));
  if (target.kind == Target::Kind::pid) {
    const auto pid = parse_integer<Pid>(target.name);
    if (!pid) throw UsageError("{} is not a process id", excerpt(target.name));
    target.pid = *pid;
  }
  return target;
}

std::vector<size_t> find_target(const Target& target, const std::vector<Owner>& owners,
                                const Census& census) {
  const TargetSearch search(target, owners, census);
  std::vector<size_t> found = search.find();
  if (found.empty()) search.give_up();
  return found;
}

}  // namespace rdmakit
