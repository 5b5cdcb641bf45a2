#include "report/slurm_tree.hpp"

#include <algorithm>
#include <set>

#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

/// Any host can name a switch, and nothing in that name may mean something to Slurm.
std::string safe_for_slurm(std::string_view given) {
  constexpr size_t longest = 48;
  std::string name(given.substr(0, longest));
  std::ranges::replace_if(
      name, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '-'; }, '_');
  return name;
}

std::string unused_name(const std::string& base, std::set<std::string>& used) {
  std::string name = base;
  for (size_t number = used.size(); !used.insert(to_lower(name)).second; ++number)
    name = fmt::format("{}_{}", base, number);
  return name;
}

}  // namespace

void write_slurm_tree(Sink& sink, const std::vector<SlurmBranch>& tree) {
  std::vector<std::string> names;
  std::set<std::string> used;
  for (const SlurmBranch& branch : tree) {
    std::vector<std::string> members;
    std::ranges::transform(branch.switches, std::back_inserter(members), safe_for_slurm);
    names.push_back(unused_name(members.empty() ? "fabric" : members[0], used));
    if (members.size() > 1) sink.write(fmt::format("# This stands for {}.\n", fold_hostlist(members)));
    std::vector<std::string> children;
    for (const size_t child : branch.children) children.push_back(names[child]);
    sink.write(fmt::format("SwitchName={} {}={}\n", names.back(), children.empty() ? "Nodes" : "Switches",
                           fold_hostlist(children.empty() ? branch.hosts : children)));
  }
}

}  // namespace rdmakit
