// ibdiagnet's .db_csv: CSV tables, each between the lines START_NAME and END_NAME.
#include <array>

#include "base/scanner.hpp"
#include "base/text.hpp"
#include "source/saved/ibdiagnet_fabric.hpp"
#include "source/saved/text_reader.hpp"
#include "source/saved/text_values.hpp"

namespace rdmakit {
namespace {

struct CsvSection {
  std::string_view name;  ///< With a final underscore, it stands for all that start so.
  void (IbdiagnetFabric::*read_row)(const CsvTable&);
  /// A broken row is an error. In the other sections, which only add detail, it is skipped.
  bool is_essential = false;
  std::string_view text_column;
  void (IbdiagnetFabric::*read_heading)(const CsvTable&) = nullptr;
};

/// The rest are passed over unparsed.
constexpr std::array<CsvSection, 16> csv_sections{{
    {"NODES", &IbdiagnetFabric::read_node, true, "NodeDesc"},
    {"PORTS", &IbdiagnetFabric::read_port, true},
    {"LINKS", &IbdiagnetFabric::read_link, true},
    {"PM_INFO", &IbdiagnetFabric::read_counters, true, "", &IbdiagnetFabric::find_counter_columns},
    {"PM_DELTA", &IbdiagnetFabric::read_rises, true, "", &IbdiagnetFabric::find_counter_columns},
    {"PHY_DB16", &IbdiagnetFabric::read_bit_errors},
    {"SM_INFO", &IbdiagnetFabric::read_manager},
    {"PKEY", &IbdiagnetFabric::read_partition},
    {"RUN_INFO", &IbdiagnetFabric::read_run_info, false, "Args"},
    {"NODES_INFO", &IbdiagnetFabric::read_node_info, false, "FWInfo_PSID"},
    {"TEMP_SENSING", &IbdiagnetFabric::read_temperature},
    {"SYSTEM_GENERAL_INFORMATION", &IbdiagnetFabric::read_chassis_label, false, "ProductName"},
    {"SWITCHES", &IbdiagnetFabric::read_switch},
    {"PORT_HIERARCHY_INFO", &IbdiagnetFabric::read_label, false, "Label"},
    {"ERRORS_", &IbdiagnetFabric::read_error, false, "Summary"},
    {"WARNINGS_", &IbdiagnetFabric::read_error, false, "Summary"},
}};

const CsvSection* find_csv_section(std::string_view name) {
  for (const CsvSection& section : csv_sections) {
    if (section.name.ends_with('_') ? name.starts_with(section.name) : name == section.name) return &section;
  }
  return nullptr;
}

/// The NAME of a line START_NAME or END_NAME, in capitals. A spreadsheet may have quoted and padded it.
std::optional<std::string> name_in_marker(std::string_view line, std::string_view marker) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (!equals_ignoring_case(line.substr(0, marker.size()), marker)) return std::nullopt;
  const std::string_view name = line.substr(marker.size(), line.find_first_of("\",") - marker.size());
  if (line.find_first_not_of("\", ", marker.size() + name.size()) != std::string_view::npos)
    return std::nullopt;
  return to_upper(trim(name));
}

class DbCsvReader : public TextReader {
 public:
  bool read_line(const TextLine& line) override;
  Sweep finish() override;

 private:
  void start_section(std::string name);
  void note_unended_section();
  void read_comment(std::string_view line);
  bool read_row(std::string_view line);

  IbdiagnetFabric fabric_;
  std::optional<std::string> open_section_;
  const CsvSection* section_ = nullptr;  ///< None for a section that is not needed.
  std::optional<CsvTable> table_;
  bool index_is_due_ = false;
};

bool DbCsvReader::read_line(const TextLine& line) {
  if (auto name = name_in_marker(line.text, "START_")) {
    start_section(std::move(*name));
  } else if (name_in_marker(line.text, "END_")) {
    if (!open_section_)
      fabric_.cables().mark_cut_short(
          fmt::format("the section that ends in line {} has no start", line.number));
    open_section_.reset();
  } else if (!open_section_) {
    read_comment(line.text);
    return line.text.starts_with('#') || line.text.find_first_not_of(',') == std::string_view::npos;
  } else if (section_ != nullptr && !line.is_cut) {
    return read_row(line.text);
  }
  return true;
}

void DbCsvReader::start_section(std::string name) {
  note_unended_section();
  if (name == "INDEX_TABLE") index_is_due_ = false;
  section_ = find_csv_section(name);
  open_section_ = std::move(name);
  table_.reset();
}

void DbCsvReader::note_unended_section() {
  if (open_section_)
    fabric_.cables().mark_cut_short(fmt::format("its section {} has no end", excerpt(*open_section_)));
}

void DbCsvReader::read_comment(std::string_view line) {
  Scanner scanner(line);
  if (scanner.skip("# INDEX_TABLE offset:")) index_is_due_ = scanner.decimal() > 0U;
  if (auto& time = fabric_.cables().sweep().time; !time) time = time_in_ibdiagnet_comment(line);
}

bool DbCsvReader::read_row(std::string_view line) {
  const bool starts_like_row = line.starts_with("0x") || line.starts_with('"');
  if (!starts_like_row && line.find(',') == std::string_view::npos) return line.starts_with('#');
  if (line.find_first_not_of(',') == std::string_view::npos) return true;
  if (!table_) {
    table_.emplace(line, section_->text_column);
    if (section_->read_heading != nullptr) (fabric_.*section_->read_heading)(*table_);
    return true;
  }
  try {
    table_->read_row(line);
    (fabric_.*section_->read_row)(*table_);
    return true;
  } catch (const BadCsvRow&) {
    if (section_->is_essential) throw;
    return false;
  }
}

Sweep DbCsvReader::finish() {
  note_unended_section();
  // A cut between two sections leaves no other trace than the index, which comes last.
  if (index_is_due_ && !fabric_.has_counters())
    fabric_.cables().mark_cut_short("it ends before its counters");
  return fabric_.finish();
}

}  // namespace

bool is_ibdiagnet_csv_line(std::string_view line) {
  const auto name = name_in_marker(line, "START_");
  return name && find_csv_section(*name) != nullptr;
}

std::unique_ptr<TextReader> ibdiagnet_csv_reader() {
  return std::make_unique<DbCsvReader>();
}

}  // namespace rdmakit
