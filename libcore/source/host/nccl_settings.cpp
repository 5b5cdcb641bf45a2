#include "source/host/nccl_settings.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "base/input_file.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

/// NCCL reads its numbers as C does, and ignores what follows them.
std::optional<unsigned> nccl_number(std::string_view value) {
  const std::string text(value);
  char* end = nullptr;
  const long long number = std::strtoll(text.c_str(), &end, 0);
  if (end == text.c_str() || number < 0 || number > INT32_MAX) return std::nullopt;
  return static_cast<unsigned>(number);
}

std::optional<GidRange> nccl_range(std::string_view value, bool ipv6) {
  const size_t slash = value.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  const std::string address = std::string(ipv6 ? "" : "::ffff:").append(value.substr(0, slash));
  const auto bits = nccl_number(value.substr(slash + 1));
  GidRange range;
  if (!bits || *bits > (ipv6 ? 128U : 32U) || ::inet_pton(AF_INET6, address.c_str(), range.base.data()) != 1)
    return std::nullopt;
  range.bits = *bits + (ipv6 ? 0 : 128 - 32);
  return range;
}

}  // namespace

std::string variables_of_interest(std::string_view environment) {
  std::string kept;
  for (const std::string_view entry : split(environment, '\0')) {
    if (entry.starts_with("NCCL_") || entry.starts_with("HOME=") || entry.starts_with("LD_LIBRARY_PATH="))
      kept.append(entry).push_back('\0');
  }
  return kept;
}

std::string own_variables() {
  std::string environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.append(*entry).push_back('\0');
  return variables_of_interest(environment);
}

std::string_view variable_in(std::string_view environment, std::string_view name) {
  for (const std::string_view entry : split(environment, '\0')) {
    if (entry.starts_with(name) && entry.substr(name.size()).starts_with('='))
      return entry.substr(name.size() + 1);
  }
  return {};
}

NcclSettings parse_nccl_settings(std::string_view environment) {
  const auto value = [&](std::string_view name) { return variable_in(environment, name); };
  NcclSettings settings;
  for (const std::string_view entry : split(environment, '\0')) {
    // Every CUDA image sets the version.
    if (entry.starts_with("NCCL_") && !entry.starts_with("NCCL_VERSION=")) settings.in_use = true;
  }
  settings.is_disabled = nccl_number(value("NCCL_IB_DISABLE")) > 0U;
  settings.network = value("NCCL_NET");
  settings.pkey_index = nccl_number(value("NCCL_IB_PKEY")).value_or(0);
  settings.traffic_class = nccl_number(value("NCCL_IB_TC")).value_or(0);
  settings.service_level = nccl_number(value("NCCL_IB_SL")).value_or(0);
  settings.may_cross_rails = nccl_number(value("NCCL_CROSS_NIC")) != 0U;
  settings.gid_index = nccl_number(value("NCCL_IB_GID_INDEX"));
  settings.ipv6 = value("NCCL_IB_ADDR_FAMILY") == "AF_INET6";
  settings.roce_version = nccl_number(value("NCCL_IB_ROCE_VERSION_NUM")).value_or(settings.roce_version);
  settings.range = nccl_range(value("NCCL_IB_ADDR_RANGE"), settings.ipv6);
  settings.adapters = value("NCCL_IB_HCA");
  return settings;
}

std::map<std::string, std::string> add_nccl_files(std::string& environment, const Directory& root) {
  std::string own(variable_in(environment, "NCCL_CONF_FILE"));
  if (own.empty()) own = fmt::format("{}/.nccl.conf", variable_in(environment, "HOME"));
  std::map<std::string, std::string> files;
  for (const std::string& path : {own, std::string("/etc/nccl.conf")}) {
    const FileText file = path.starts_with('/') ? root.read_regular("." + path, mebibyte) : FileText();
    // The first value of a name stands.
    for (const std::string_view line : split(file.text, '\n')) {
      const std::string name(line.substr(0, line.find('=')));
      if (!name.starts_with("NCCL_") || name == line || !variable_in(environment, name).empty()) continue;
      constexpr size_t most_variables = 1000;
      if (files.size() == most_variables) break;
      environment.append(line).push_back('\0');
      files[name] = path;
    }
  }
  return files;
}

NcclSettings read_nccl_settings(std::string environment, const Directory& root) {
  auto files = add_nccl_files(environment, root);
  NcclSettings settings = parse_nccl_settings(environment);
  settings.files = std::move(files);
  return settings;
}

}  // namespace rdmakit
