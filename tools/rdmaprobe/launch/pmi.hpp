#pragma once

#include <cstdint>
#include <string>

namespace rdmakit::probe {

/// Returns rank 0's `text` on every rank, by way of the launcher's socket for PMI 1, as MPICH and Intel MPI
/// offer it. Throws Failure.
std::string share_over_pmi(int fd, uint32_t rank, const std::string& text);

}  // namespace rdmakit::probe
