#include "store/history/history_file.hpp"

#include <endian.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "base/fd.hpp"

namespace rdmakit {
namespace {

constexpr uint32_t application_id = 0x49424649;  // "IBFI"

// Times are milliseconds since 1970. A sweep's frames hold its change from the sweep before, back to the one
// that `first` names, whose frames are whole.
constexpr std::string_view schema = R"(
CREATE TABLE sweeps (
  id INTEGER PRIMARY KEY, time INTEGER NOT NULL, first INTEGER NOT NULL, origin TEXT NOT NULL, frame BLOB NOT NULL);
CREATE INDEX sweeps_by_time ON sweeps (time);
CREATE TABLE traffic (id INTEGER PRIMARY KEY, frame BLOB NOT NULL);
CREATE TABLE events (
  sweep INTEGER, number INTEGER, time INTEGER NOT NULL, event TEXT NOT NULL,
  guid TEXT, port INTEGER, name TEXT, label TEXT, peer_guid TEXT, peer_port INTEGER, peer_name TEXT, peer_label TEXT,
  flaps INTEGER NOT NULL, bit_errors INTEGER NOT NULL, other_errors INTEGER NOT NULL, measurements TEXT NOT NULL,
  PRIMARY KEY (sweep, number)) WITHOUT ROWID;
CREATE INDEX events_by_port ON events (guid, port, sweep, time, event, flaps, bit_errors, other_errors);
CREATE INDEX manager_changes ON events (sweep) WHERE event = 'sm_change';
)";

/// Opening a database may itself write to it, so whose it is must be known before. Returns false if it is
/// new.
bool has_own_header(const std::string& path, Database::Access access) {
  const Fd fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!fd && errno == ENOENT && access == Database::Access::write && path != "-") return false;
  struct stat status {};
  if (!fd || ::fstat(fd.get(), &status) != 0) throw UsageError("cannot read {}: {}", path, errno_text(errno));
  if (!S_ISREG(status.st_mode)) throw UsageError("the history {} is not a regular file", path);
  if (status.st_size == 0) return false;
  constexpr size_t version_word = 15;
  constexpr size_t application_word = 17;
  std::array<uint32_t, application_word + 1> header{};
  if (::read(fd.get(), header.data(), sizeof header) != sizeof header ||
      be32toh(header[application_word]) != application_id) {
    throw UsageError(
        "{} is not a history of ibfabricerr, so it was left alone; give --history a file of its own", path);
  }
  if (const uint32_t version = be32toh(header[version_word]); version > history_version) {
    throw UsageError(
        "{} has history version {}, and this release reads up to {}; upgrade, or use another file", path,
        version, history_version);
  }
  return true;
}

}  // namespace

Database open_history(const std::string& path, Database::Access access) {
  const bool exists = has_own_header(path, access);
  if (access == Database::Access::read) {
    if (!exists) throw UsageError("{} is empty; 'ibfabricerr record' fills it", path);
    Database database(path, access);
    database.execute("BEGIN");
    return database;
  }
  Database database(path, access);
  // The header gets its mark before the log is turned on, so that no crash leaves a file that looks foreign.
  if (database.integer("PRAGMA user_version") == 0) {
    database.execute(
        fmt::format("BEGIN; PRAGMA auto_vacuum = INCREMENTAL; {}"
                    "PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                    schema, application_id, history_version));
  }
  // With a write-ahead log, no reader can hold up the writer. Nothing is written before the commit.
  database.execute(
      "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 0; PRAGMA synchronous = FULL; "
      "PRAGMA secure_delete = OFF; PRAGMA cache_spill = OFF; PRAGMA temp_store = MEMORY; BEGIN IMMEDIATE");
  return database;
}

}  // namespace rdmakit
