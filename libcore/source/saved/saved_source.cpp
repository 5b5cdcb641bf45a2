#include "source/saved/saved_source.hpp"

#include "source/saved/saved_fabric.hpp"

namespace rdmakit {

Sweep SavedSource::read(const Plan& plan) {
  return as_planned(parse_saved_fabric(read_text_file(path_, saved_fabric_limit), warn_), plan);
}

}  // namespace rdmakit
