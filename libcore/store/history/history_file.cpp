#include "store/history/history_file.hpp"

#include <endian.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <set>

#include "base/error.hpp"
#include "base/fd.hpp"
#include "base/text.hpp"
#include "store/history/event_rows.hpp"

namespace rdmakit {
namespace {

constexpr uint32_t application_id = 0x49424649;  // "IBFI"

// What each version added. Times are milliseconds since 1970. A sweep's frames hold its change from the sweep
// before, back to the one that `first` names, whose frames are whole.
constexpr std::array<std::string_view, history_version> schemas{R"(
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
)",
                                                                R"(
CREATE TABLE seals (sweep INTEGER PRIMARY KEY, time INTEGER NOT NULL, events INTEGER NOT NULL, seal INTEGER NOT NULL);
CREATE TABLE book (first_tracked INTEGER NOT NULL, last_migrated INTEGER NOT NULL, frame BLOB);
CREATE TABLE faults (
  id INTEGER NOT NULL, sweep INTEGER NOT NULL, until INTEGER NOT NULL, closed INTEGER NOT NULL, frame BLOB NOT NULL);
CREATE INDEX faults_by_end ON faults (until, id, sweep, closed);
CREATE TABLE routes (sweep INTEGER PRIMARY KEY, last INTEGER NOT NULL, frame BLOB NOT NULL);
)"};

void require_known_version(const std::string& path, uint64_t version) {
  if (version <= history_version) return;
  throw UsageError("{} has history version {}, and this release reads up to {}; upgrade, or use another file",
                   path, version, history_version);
}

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
  const bool is_whole = ::read(fd.get(), header.data(), sizeof header) == sizeof header;
  if (!is_whole || be32toh(header[application_word]) != application_id) {
    // Only a database has a log beside it, so this one has lost its start.
    constexpr std::string_view magic = "SQLite format 3";
    const bool is_database = is_whole && std::memcmp(header.data(), magic.data(), magic.size()) == 0;
    if (!is_database && ::access((path + "-wal").c_str(), F_OK) == 0)
      throw DamagedFile(path, "its header is gone");
    throw UsageError(
        "{} is not a history of ibfabricerr, so it was left alone; give --history a file of its own", path);
  }
  require_known_version(path, be32toh(header[version_word]));
  return true;
}

/// SQLite keeps each statement as it was written, so a table that is missing or garbled shows.
void require_whole_schema(const Database& database, unsigned version) {
  std::set<std::string, std::less<>> stored;
  Statement rows(database, "SELECT sql FROM sqlite_master");
  while (rows.step()) stored.emplace(rows.bytes(0));
  for (unsigned index = 0; index < version; ++index) {
    for (const std::string_view statement : split(schemas.at(index), ';')) {
      if (!stored.contains(statement))
        throw DamagedFile(database.path(), "its tables are not as they were made");
    }
  }
}

unsigned checked_version(const Database& database) {
  const auto version = static_cast<uint32_t>(database.version());
  require_known_version(database.path(), version);
  require_whole_schema(database, std::max(version, 1U));
  return version;
}

/// It is part of the first sweep's transaction, so a kill leaves the file as it was.
void migrate_from_version_1(const Database& database) {
  if (database.integer("SELECT count(*) FROM sqlite_master WHERE name = 'seals'") > 0)
    throw DamagedFile(database.path(), "its tables are not those of its version");
  database.execute(
      fmt::format("{} INSERT INTO book SELECT ifnull(max(id), 0) + 1, ifnull(max(id), 0), NULL FROM sweeps; "
                  "PRAGMA user_version = 2",
                  schemas[1]));
  seal_events(database, 0);
}

}  // namespace

Database open_history(const std::string& path, Database::Access access) {
  const bool exists = has_own_header(path, access);
  if (access == Database::Access::read) {
    if (!exists) throw UsageError("{} is empty; 'ibfabricerr record' fills it", path);
    Database database(path, access);
    database.begin_reading();
    checked_version(database);
    return database;
  }
  Database database(path, access);
  // The header gets its mark before the log is turned on, so that no crash leaves a file that looks foreign.
  if (database.integer("SELECT count(*) FROM sqlite_master") == 0) {
    database.execute(
        fmt::format("BEGIN; PRAGMA auto_vacuum = INCREMENTAL; {}"
                    "PRAGMA application_id = {}; PRAGMA user_version = 1; COMMIT",
                    schemas[0], application_id));
  }
  // With a write-ahead log, no reader can hold up the writer. Nothing is written before the commit.
  database.execute(
      "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 0; PRAGMA synchronous = FULL; "
      "PRAGMA secure_delete = OFF; PRAGMA cache_spill = OFF; PRAGMA temp_store = MEMORY; BEGIN IMMEDIATE");
  if (checked_version(database) < history_version) migrate_from_version_1(database);
  return database;
}

}  // namespace rdmakit
