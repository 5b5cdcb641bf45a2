#include "store/history/database.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/fd.hpp"

namespace rdmakit {
namespace {

constexpr int patience_ms = 2000;

/// Whether the file by itself is the whole history, and nobody is writing to it.
bool stands_alone(const std::string& path) {
  struct stat log {};
  // A writer leaves its log in place, so this is a copy, beside which nothing must be created.
  if (::stat((path + "-wal").c_str(), &log) != 0) return true;
  // SQLite cannot read past a log that a killed writer has left with only its header, unless it may write
  // too.
  constexpr off_t log_header_bytes = 32;
  if (log.st_size != log_header_bytes) return false;
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock {
    .l_type = F_WRLCK
  };
  return ::fcntl(file.get(), F_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
}

std::string real_path(const std::string& path) {
  std::error_code left_to_open;
  const std::string real = std::filesystem::weakly_canonical(std::filesystem::absolute(path), left_to_open);
  return real.empty() ? path : real;
}

std::string uri_of(const std::string& path) {
  std::string uri = "file://";
  for (const char c : path)
    uri += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02x}", c) : std::string(1, c);
  return uri;
}

std::filesystem::file_time_type time_written(const std::string& path) {
  std::error_code left_to_sqlite;
  return std::filesystem::last_write_time(path, left_to_sqlite);
}

}  // namespace

void Statement::Finalize::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

Statement::Statement(const Database& database, std::string_view sql) : database_(&database) {
  sqlite3_stmt* prepared = nullptr;
  database.checked(sqlite3_prepare_v2(database.connection_.get(), sql.data(), static_cast<int>(sql.size()),
                                      &prepared, nullptr));
  statement_.reset(prepared);
}

Statement& Statement::with(std::initializer_list<Value> parameters) {
  sqlite3_reset(statement_.get());
  int place = 0;
  for (const Value& value : parameters) {
    ++place;
    if (const auto* text = value.get_if<std::string>()) {
      database_->checked(sqlite3_bind_text64(statement_.get(), place, text->data(), text->size(),
                                             SQLITE_TRANSIENT, SQLITE_UTF8));
    } else if (const auto number = value.number()) {
      const auto whole = static_cast<int64_t>(std::min<long double>(*number, INT64_MAX));
      database_->checked(sqlite3_bind_int64(statement_.get(), place, whole));
    } else {
      database_->checked(sqlite3_bind_null(statement_.get(), place));
    }
  }
  return *this;
}

Statement& Statement::with_blob(int parameter, std::string_view bytes) {
  database_->checked(sqlite3_bind_blob64(statement_.get(), parameter, bytes.data(), bytes.size(), nullptr));
  return *this;
}

bool Statement::step() {
  return database_->checked(sqlite3_step(statement_.get())) == SQLITE_ROW;
}

std::optional<int64_t> Statement::integer(int column) const {
  if (sqlite3_column_type(statement_.get(), column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Statement::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Database::Close::operator()(sqlite3* connection) const {
  sqlite3_close_v2(connection);
}

Database::Database(std::string path, Access access) : path_(std::move(path)), access_(access) {
  sqlite3* opened = nullptr;
  const int mode = access == Access::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  const std::string real = real_path(path_);
  if (const auto time = time_written(path_); access == Access::read && stands_alone(real)) written_ = time;
  const std::string uri = uri_of(real) + (access == Access::write ? ""
                                          : written_              ? "?immutable=1"
                                                                  : "?readonly_shm=1");
  const int result =
      sqlite3_open_v2(uri.c_str(), &opened, mode | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  checked(result);
  sqlite3_busy_timeout(opened, patience_ms);
  // Those who may not write in the folder can read only while the log and its index exist.
  int keep = 1;
  sqlite3_file_control(opened, "main", SQLITE_FCNTL_PERSIST_WAL, &keep);
  // A file may come from anywhere, so its triggers and views must not run.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
}

void Database::begin_reading() const {
  execute("BEGIN");
  // A writer that has just come is rebuilding the log's index, and SQLite does not make a mere reader wait
  // for that.
  constexpr int pause_ms = 10;
  const auto try_to_read = [&] {
    return sqlite3_exec(connection_.get(), "PRAGMA user_version", nullptr, nullptr, nullptr);
  };
  int result = try_to_read();
  for (int waited = 0; result == SQLITE_READONLY && waited < patience_ms; result = try_to_read())
    waited += sqlite3_sleep(pause_ms);
  checked(result);
}

void Database::execute(const std::string& sql) const {
  checked(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::optional<int64_t> Database::integer(std::string_view sql,
                                         std::initializer_list<Value> parameters) const {
  Statement statement(*this, sql);
  return statement.with(parameters).step() ? statement.integer(0) : std::nullopt;
}

void Database::change(std::string_view sql, std::initializer_list<Value> parameters) const {
  Statement(*this, sql).with(parameters).step();
}

int Database::checked(int result) const {
  if (result == SQLITE_OK || result == SQLITE_ROW) return result;
  // What was read may then be partly old and partly new.
  if (written_ && written_ != time_written(path_))
    throw Failure("{} was written to meanwhile; run again", path_);
  if (result == SQLITE_DONE) return result;
  const std::string cause = sqlite3_errmsg(connection_.get());
  // Only a damaged key can clash with a new row's.
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_CONSTRAINT ||
      cause == "unsupported file format")
    throw DamagedFile(path_, cause);
  if (result == SQLITE_BUSY) throw Failure("another run is using {}; wait for it to end", path_);
  const int error =
      result == SQLITE_IOERR || result == SQLITE_CANTOPEN ? sqlite3_system_errno(connection_.get()) : 0;
  throw Failure("cannot {} {}: {}", access_ == Access::read ? "read" : "write", path_,
                error != 0 ? errno_text(error) : cause);
}

}  // namespace rdmakit
