#include "source/saved/saved_subnets.hpp"

#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "source/saved/saved_source.hpp"

namespace rdmakit {
namespace {

/// "compute" for dumps/compute.txt.gz, or for dumps/compute/.
std::string short_name_of_file(const std::string& path) {
  const std::filesystem::path whole(path);
  const std::string name = (whole.has_filename() ? whole : whole.parent_path()).filename();
  return name.substr(0, name.find('.', 1));
}

}  // namespace

Sweep SavedSubnets::read(const ReadPlan& plan) {
  if (paths_.size() == 1) return SavedSource(paths_[0], warn_).read(plan);
  ReadPlan whole = plan;
  whole.ports = {};
  std::vector<NamedSweep> files;
  files.reserve(paths_.size());
  for (const std::string& path : paths_) files.push_back({path, SavedSource(path, warn_).read(whole)});
  return as_planned(join_saved_subnets(std::move(files)), plan);
}

Sweep join_saved_subnets(std::vector<NamedSweep> files) {
  if (files.size() == 1) return std::move(files[0].sweep);
  std::set<std::string> names;
  for (auto file = files.begin(); file != files.end(); ++file) {
    names.insert(short_name_of_file(file->subnet));
    for (auto other = files.begin(); other != file; ++other) {
      if (other->subnet == file->subnet || are_one_subnet(*other->sweep.topology, *file->sweep.topology))
        throw UsageError("{} and {} are of the same subnet; give one file for each", other->subnet,
                         file->subnet);
      if (other->sweep.totals != file->sweep.totals)
        throw UsageError("only one of {} and {} holds totals; give two of a kind", other->subnet,
                         file->subnet);
    }
  }
  for (NamedSweep& file : files) {
    if (names.size() == files.size() && !names.contains("")) file.subnet = short_name_of_file(file.subnet);
  }
  return join_subnets(files);
}

}  // namespace rdmakit
