#pragma once

#include <fmt/format.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "cli/output.hpp"

namespace rdmakit::ibfabricerr {

/// A file for node_exporter. Once it is opened and unless it is written, it ends up saying that the run
/// failed.
class Textfile {
 public:
  Textfile() = default;
  Textfile(const Textfile&) = delete;
  Textfile& operator=(const Textfile&) = delete;
  ~Textfile() {
    if (output_) output_->publish_failure();
  }

  void open(const std::string& directory, std::string_view name, std::string_view prefix) {
    output_.emplace("ibfabricerr", std::string(prefix),
                    OutputOptions{Format::prometheus, fmt::format("{}/{}", directory, name)});
  }
  /// Removes a file that no run writes any more, before the alert for stale files would fire.
  static void retire(const std::string& directory, std::string_view name) {
    constexpr std::chrono::minutes time_unwritten{7};
    const auto path = std::filesystem::path(directory) / name;
    std::error_code failure;
    const auto written = std::filesystem::last_write_time(path, failure);
    if (!failure && std::chrono::file_clock::now() - written > time_unwritten)
      std::filesystem::remove(path, failure);
  }
  void keep_on_failure(Output::Metrics metrics) {
    if (output_) output_->keep_on_failure(std::move(metrics));
  }
  explicit operator bool() const { return output_.has_value(); }
  void stage(const Report& report) {
    if (output_) output_->stage_metrics(report);
  }
  void publish() {
    if (output_) output_->finish();
    output_.reset();
  }

 private:
  std::optional<Output> output_;
};

}  // namespace rdmakit::ibfabricerr
