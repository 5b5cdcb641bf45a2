#pragma once

#include <string>

#include "rdmaprobe/launch/launch.hpp"
#include "rdmaprobe/wire/sealed_stream.hpp"

namespace rdmakit::probe {

/// From the file, or else RDMAPROBE_TOKEN, or else under Slurm from a private file in the user's home, which
/// the first rank to need it makes. Throws UsageError if there is none. No message holds the secret.
Key find_run_key(const std::string& token_file, const Variables& variable);

}  // namespace rdmakit::probe
