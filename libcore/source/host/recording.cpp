#include "source/host/recording.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

constexpr std::string_view failure_mark = "rdmakit-read-failed ";

}  // namespace

void Recording::add_path(std::string path) {
  const std::lock_guard lock(mutex_);
  paths_.insert(std::move(path));
}

void Recording::add_file(std::string path, std::string text) {
  const std::lock_guard lock(mutex_);
  files_.emplace(std::move(path), std::move(text));
}

std::string failure_text(int error) {
  return fmt::format("{}{} ({})\n", failure_mark, error, error == read_hung ? "hung" : errno_text(error));
}

std::optional<int> recorded_failure(std::string_view text) {
  if (!text.starts_with(failure_mark)) return std::nullopt;
  text.remove_prefix(failure_mark.size());
  const auto error = parse_integer<int>(trim(text.substr(0, text.find(' '))));
  return error == 0 ? std::nullopt : error;
}

}  // namespace rdmakit
