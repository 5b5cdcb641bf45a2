#pragma once

#include "base/input_file.hpp"
#include "base/warn.hpp"
#include "model/acknowledgement.hpp"

namespace rdmakit {

/// Lines of a hostlist, an expiry and a reason. An entry that has expired by `now` is left out, with a
/// warning. Throws UsageError with the file, line and cause.
std::vector<Acknowledgement> parse_acknowledgements(const InputFile& file, WallTime now, const Warn& warn);
/// The same for the file that --acknowledged names, as of now. An empty path gives none.
std::vector<Acknowledgement> load_acknowledgements(const std::string& path, const Warn& warn);
/// The same entries, with the time at which their file was saved.
std::vector<Acknowledgement> dated_by_file(std::vector<Acknowledgement> entries, const std::string& path);

}  // namespace rdmakit
