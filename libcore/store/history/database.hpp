#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/value.hpp"

struct sqlite3;
struct sqlite3_stmt;

// SQLite, with its errors as ours: DamagedFile, and otherwise Failure.
namespace rdmakit {

class DamagedFile : public UsageError {
 public:
  DamagedFile(const std::string& path, std::string_view cause)
      : UsageError("{} is damaged ({})", path, cause) {}
};

class Database;

class Statement {
 public:
  Statement(const Database& database, std::string_view sql);

  /// Starts anew with these values for the first parameters.
  Statement& with(std::initializer_list<Value> parameters);
  /// `bytes` must live until the statement has run.
  Statement& with_blob(int parameter, std::string_view bytes);
  /// Whether there is another row.
  bool step();

  std::optional<int64_t> integer(int column) const;
  /// From milliseconds since 1970.
  WallTime time(int column) const { return from_unix_ms(integer(column).value_or(0)).value_or(WallTime()); }
  /// Of text or a blob. It is valid until the next step.
  std::string_view bytes(int column) const;

 private:
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const;
  };

  const Database* database_;
  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
};

class Database {
 public:
  enum class Access { read, write };
  /// A reader changes nothing on disk, and needs no right to.
  Database(std::string path, Access access);

  const std::string& path() const { return path_; }
  /// Starts the transaction that all later reads see.
  void begin_reading() const;
  /// One or more statements without parameters.
  void execute(const std::string& sql) const;
  /// The first column of the first row, if there is one.
  std::optional<int64_t> integer(std::string_view sql, std::initializer_list<Value> parameters = {}) const;
  void change(std::string_view sql, std::initializer_list<Value> parameters) const;
  /// Of the file's tables.
  int64_t version() const { return integer("PRAGMA user_version").value_or(0); }

 private:
  friend class Statement;
  struct Close {
    void operator()(sqlite3* connection) const;
  };
  int checked(int result) const;

  std::string path_;
  Access access_;
  /// If it is read without locks: when it was last written.
  std::optional<std::filesystem::file_time_type> written_;
  std::unique_ptr<sqlite3, Close> connection_;
};

}  // namespace rdmakit
