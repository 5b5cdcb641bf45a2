#pragma once

#include "store/history/database.hpp"

namespace rdmakit {

/// Every later release must open it.
constexpr unsigned history_version = 2;

/// Opens a history, and begins a transaction in which it cannot change under the caller. For writing, it is
/// created if it is missing or empty, and migrated if it is older. Throws UsageError for any other file, or a
/// later release's, and leaves that alone.
Database open_history(const std::string& path, Database::Access access);

}  // namespace rdmakit
