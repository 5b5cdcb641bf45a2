#pragma once

#include <optional>
#include <string>

// A path that the user gave may be ibdiagnet's folder. These throw UsageError that names it.
namespace rdmakit {

/// The file of such a folder that tells the most. Any other path comes back as it is.
std::string main_file_of(const std::string& path);
/// The file of the same run with that ending, if the path is such a folder and has one.
std::optional<std::string> other_file_in(const std::string& path, const std::string& ending);

}  // namespace rdmakit
