#include "rdmaprobe/launch/secret.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <thread>

#include "base/fd.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"

namespace rdmakit::probe {
namespace {

std::string read_secret(const std::string& path) {
  std::string secret(trim(read_text_file(path, mebibyte).text));
  if (secret.empty()) throw UsageError("{} holds no secret", path);
  return secret;
}

/// The file appears whole and only once, also on NFS, however many ranks try at the same time.
void make_secret(const std::string& path) {
  const std::string draft = fmt::format("{}.{:x}", path, random_number());
  const Fd file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) throw UsageError("cannot create {}: {}; set RDMAPROBE_TOKEN instead", path, errno_text(errno));
  const std::string text = fmt::format("{:016x}{:016x}{:016x}{:016x}\n", random_number(), random_number(),
                                       random_number(), random_number());
  const bool is_written =
      ::write(file.get(), text.data(), text.size()) == std::ssize(text) && ::fsync(file.get()) == 0;
  const int error = is_written && (::link(draft.c_str(), path.c_str()) == 0 || errno == EEXIST) ? 0 : errno;
  ::unlink(draft.c_str());
  if (error != 0)
    throw UsageError("cannot create {}: {}; set RDMAPROBE_TOKEN instead", path, errno_text(error));
}

std::string secret_in_home(const std::string& home) {
  constexpr int most_tries = 100;
  const std::string path = home + "/.rdmaprobe-token";
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) make_secret(path);
  // A client of NFS may remember for a moment that there was no such file.
  for (int tries = 0; ::stat(path.c_str(), &status) != 0 && tries < most_tries; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  std::string secret = read_secret(path);
  if (status.st_uid != ::geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
    throw UsageError("{} is not private to this user; delete it, and the next run makes a new one", path);
  return secret;
}

}  // namespace

Key find_run_key(const std::string& token_file, const Variables& variable) {
  if (!token_file.empty()) return key_of_secret(read_secret(token_file));
  if (const std::string token(trim(variable("RDMAPROBE_TOKEN"))); !token.empty()) return key_of_secret(token);
  if (variable("SLURM_JOB_ID").empty() || variable("HOME").empty())
    throw UsageError(
        "the run needs a secret; give every rank the same long random text in RDMAPROBE_TOKEN or "
        "--token-file");
  // So that one user's jobs cannot join each other.
  return key_of_secret(secret_in_home(variable("HOME")) + " " + variable("SLURM_JOB_ID"));
}

}  // namespace rdmakit::probe
