// ibdiagnet's .cables: for each port a heading between dashed lines, and then lines of "Key: value".
#include <map>

#include "base/scanner.hpp"
#include "base/text.hpp"
#include "model/fabric/physical.hpp"
#include "model/fabric/sweep_builder.hpp"
#include "source/saved/text_reader.hpp"
#include "source/saved/text_values.hpp"

namespace rdmakit {
namespace {

/// By key, in lower case.
using CableRecord = std::map<std::string, std::string, std::less<>>;

std::string_view record_text(const CableRecord& record, std::string_view key) {
  const auto found = record.find(key);
  const std::string_view text = found != record.end() ? std::string_view(found->second) : "";
  return equals_ignoring_case(text, "N/A") || equals_ignoring_case(text, "NA") ? "" : text;
}

/// The number before the unit.
std::optional<double> leading_number(std::string_view text) {
  return parse_real(text.substr(0, text.find_first_not_of("+-.0123456789")));
}

/// Some releases print whole dBm as if they were unsigned.
std::optional<double> as_dbm(std::optional<double> shown) {
  constexpr double wrap = 65'536;
  if (shown > wrap / 2) shown = *shown - wrap;
  if (!shown || *shown > -dark_dbm) return std::nullopt;
  return to_hundredths(std::max(*shown, dark_dbm));
}

/// They have no unit in the file, and have had three: whole dBm, µW, and the module's own tenths of a µW.
std::optional<AlarmLimits> saved_light_limits(const CableRecord& record, std::string_view side) {
  const auto low = leading_number(record_text(record, fmt::format("{}powerlowthresh", side)));
  const auto high = leading_number(record_text(record, fmt::format("{}powerhighthresh", side)));
  if (!low || !high) return std::nullopt;
  const bool low_is_negative = *low < 0 || *low >= 65'536 + dark_dbm;
  if (low_is_negative || *high <= -dark_dbm) return light_limits(as_dbm(low), as_dbm(high));
  const bool is_from_firmware = equals_ignoring_case(record_text(record, "source"), "PHY_DD");
  // A wrong guess would put every lane outside its limits.
  constexpr double most_microwatts = 12'000;
  if (!is_from_firmware && *high <= most_microwatts) return std::nullopt;
  const double microwatts = is_from_firmware ? 1 : 0.1;
  return light_limits(dbm_of_microwatts(*low * microwatts), dbm_of_microwatts(*high * microwatts));
}

/// "RX1 Power: 1.585 mW, 2.000 dBm". The figure in mW is often nonsense.
Light saved_light(const CableRecord& record, std::string_view side) {
  Light light{.limits = saved_light_limits(record, side)};
  for (size_t lane = 1; lane <= most_lanes; ++lane) {
    const std::string_view text = record_text(record, fmt::format("{}{} power", side, lane));
    const auto dbm = as_dbm(leading_number(trim(text.substr(text.find(',') + 1))));
    if (!dbm || !to_lower(text).ends_with("dbm")) break;
    light.dbm.push_back(*dbm);
  }
  return light;
}

std::optional<Module> module_in(const CableRecord& record) {
  Module module{
      .vendor = std::string(record_text(record, "vendor")),
      .part_number = std::string(record_text(record, "pn")),
      .serial = std::string(record_text(record, "sn")),
      .celsius = possible_celsius(leading_number(record_text(record, "temperature"))),
      .highest_celsius = heat_limit(leading_number(record_text(record, "alarmtemperaturehighthresh"))),
      .received = saved_light(record, "rx"),
      .sent = saved_light(record, "tx")};
  const std::string type = to_lower(record_text(record, "type"));
  if (type.find("copper") != std::string::npos) {
    module.is_optical = false;
  } else if (type.find("nm") != std::string::npos || module.received.limits) {
    module.is_optical = true;
  }
  constexpr double longest_m = 100'000;
  if (const auto metres = leading_number(record_text(record, "length")); metres > 0 && metres < longest_m)
    module.length_m = to_hundredths(*metres);
  drop_meaningless(module, Port());
  return module.serial.empty() && module.part_number.empty() && !module.is_optical ? std::nullopt
                                                                                   : std::optional(module);
}

class CablesReader : public TextReader {
 public:
  bool read_line(const TextLine& line) override;
  Sweep finish() override;

 private:
  void read_heading(std::string_view line);
  void end_record();

  SweepBuilder builder_;
  PhysicalLayer layer_;
  PortRef port_;
  CableRecord record_;
  bool has_cable_keys_ = false;
};

bool CablesReader::read_line(const TextLine& line) {
  if (line.text.starts_with('#')) {
    if (auto& time = builder_.sweep().time; !time) time = time_in_ibdiagnet_comment(line.text);
    return true;
  }
  if (line.text.find_first_not_of('-') == std::string_view::npos) return true;
  if (line.is_cut) {
    // A number may have lost its last digits.
    builder_.add_gap({.reason = "the file of modules is cut short"});
    return true;
  }
  if (Scanner(line.text).skip("Port=")) {
    read_heading(line.text);
    return true;
  }
  const size_t colon = line.text.find(':');
  if (!port_ || colon == std::string_view::npos) return false;
  record_[to_lower(trim(line.text.substr(0, colon)))] = trim(line.text.substr(colon + 1));
  return true;
}

/// Port=3 Lid=0x0002 GUID=0x0200000000002000 Port Name=leaf7/U1/P3
void CablesReader::read_heading(std::string_view line) {
  end_record();
  Scanner scanner(line);
  const PortNumber number = checked_port_number(scanner.skip("Port=") ? scanner.decimal() : std::nullopt);
  const auto guid = scanner.skip_past("GUID=") ? scanner.hex() : std::nullopt;
  if (!guid) throw UsageError("expected GUID= and a number");
  const NodeRef node = builder_.add_node(*guid);
  port_ = builder_.add_port(node, number);
  if (scanner.skip_past("Name="))
    builder_.edit(node).name = scanner.rest().substr(0, scanner.rest().find('/'));
}

void CablesReader::end_record() {
  has_cable_keys_ = has_cable_keys_ || record_.contains("vendor") || record_.contains("sn");
  if (auto module = module_in(record_)) layer_.ports[port_.id()].module = std::move(module);
  record_.clear();
  // A module takes several times the memory of its port.
  constexpr size_t most_modules = 300'000;
  if (layer_.ports.size() > most_modules)
    throw UsageError("there are more modules than the limit of {}", with_commas(most_modules));
}

Sweep CablesReader::finish() {
  end_record();
  // Several of ibdiagnet's files have such headings.
  if (!has_cable_keys_)
    throw UsageError("this file of ibdiagnet's lists no module; give its folder or its .db_csv file");
  builder_.sweep().whole = false;
  builder_.sweep().physical = std::make_shared<const PhysicalLayer>(std::move(layer_));
  return std::move(builder_).finish();
}

}  // namespace

bool is_ibdiagnet_cables_line(std::string_view line) {
  Scanner scanner(line);
  return scanner.skip("Port=") && scanner.decimal() && scanner.skip("Lid=");
}

std::unique_ptr<TextReader> ibdiagnet_cables_reader() {
  return std::make_unique<CablesReader>();
}

}  // namespace rdmakit
