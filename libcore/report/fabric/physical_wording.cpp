#include "base/humanize.hpp"
#include "base/text.hpp"
#include "model/fabric/physical.hpp"
#include "report/fabric/naming.hpp"
#include "report/fabric/wording.hpp"

namespace rdmakit {
namespace {

using Reading = Measurement<FabricEnd>;

double real_of(const Value& value) {
  return static_cast<double>(value.number().value_or(0));
}

/// The 3 of "rx_dbm_lane_3".
std::string_view number_in_name(const Reading& reading) {
  return std::string_view(reading.name).substr(reading.name.rfind('_') + 1);
}

/// One end of the finding's cable. Its heading has given the ports.
std::string side_text(const FabricFinding& finding, const FabricEnd& end) {
  if (finding.ends.size() != 2 || finding.ends[0].node == finding.ends[1].node) return end_text(end);
  return short_node_text(end.node, finding.ends[finding.ends[0].node == end.node ? 1 : 0].node);
}

/// Nothing for the details that follow the evidence.
std::string reading_text(const FabricFinding& finding, const Reading& reading) {
  const double value = real_of(reading.value);
  const double limit = real_of(reading.limit);
  if (reading.name.ends_with("_ber")) {
    return fmt::format("the {} BER is {} (limit {})", reading.name.substr(0, reading.name.find('_')),
                       tiny_number(value), tiny_number(limit));
  }
  if (reading.name.starts_with("raw_ber_lane")) {
    return fmt::format("lane {} has a raw BER of {}, over 100 times that of any other",
                       number_in_name(reading), tiny_number(value));
  }
  if (reading.name.find("_dbm_lane") == std::string::npos) return "";
  return fmt::format("lane {} {} {} ({})", number_in_name(reading),
                     reading.name.starts_with("rx") ? "receives" : "sends",
                     value == dark_dbm ? "no light" : fmt::format("{:g} dBm", value),
                     finding.is(FabricRule::weak_lane) ? "far less than the others"
                                                       : fmt::format("the module's limit is {:g}", limit));
}

Sentences word_signal(const Sweep& sweep, const FabricFinding& finding) {
  if (!finding.members.empty()) {
    return {
        fmt::format("{} on {}.",
                    finding.is(FabricRule::weak_lane)
                        ? "One lane is weaker than the others, with margin to spare,"
                        : "A high bit error rate, from errors that have stopped or are too recent to judge,",
                    counted(finding.members.size(), "link")),
        "Nothing yet. Check again later."};
  }
  std::vector<std::string> sentences;
  for (const FabricEnd& end : finding.ends) {
    std::vector<std::string> texts;
    for (const Reading& reading : finding.measurements) {
      if (std::string text = reading_text(finding, reading); reading.at.port == end.port && !text.empty())
        texts.push_back(std::move(text));
    }
    if (texts.empty()) continue;
    const auto& errors = readings_of(sweep, end.port).errors;
    const bool is_over_time = finding.is(FabricRule::high_ber) && errors;
    sentences.push_back(fmt::format("At {}{}, {}.", side_text(finding, end),
                                    is_over_time ? " over " + human_duration(Seconds(errors->seconds())) : "",
                                    join(texts, ", and ")));
  }
  if (finding.sign == Sign::too_young)
    return {join(sentences, " ") + " The limits hold only after 125 minutes.",
            "Nothing yet. Check again later."};
  if (finding.sign == Sign::stopped)
    return {join(sentences, " ") + " No error has come since the baseline.",
            "Nothing, if it was repaired. mlxlink --pc clears the old errors."};
  const auto sender = std::ranges::find_if(finding.measurements,
                                           [](const Reading& each) { return each.name.starts_with("tx"); });
  if (finding.is(FabricRule::weak_light) && sender != finding.measurements.end())
    return {join(sentences, " "),
            fmt::format("A laser is fading, so replace the module at {}.", end_text(sender->at))};
  return {join(sentences, " ")};
}

Sentences word_heat(const FabricFinding& finding) {
  const Reading& hottest = finding.measurements[0];
  const std::string degrees =
      fmt::format("at {:g} C, above its own limit of {:g}", real_of(hottest.value), real_of(hottest.limit));
  if (finding.members.empty())
    return {fmt::format("The {} is {}.", finding.is(FabricRule::hot_chip) ? "chip" : "module", degrees)};
  return {fmt::format("{} are too hot. The hottest, in port {}, is {}.",
                      counted(finding.members.size(), "module"), hottest.at.port->number, degrees),
          "So many hot modules suggest a cooling fault: check the fans, the airflow and the temperature at "
          "the inlet."};
}

Sentences word_fans(const FabricFinding& finding) {
  std::vector<std::string> stopped;
  for (const Reading& reading : finding.measurements) {
    if (reading.name.starts_with("rpm")) stopped.emplace_back(number_in_name(reading));
  }
  const uint64_t all = whole_measure(finding, "fans");
  if (stopped.size() == all)
    return {"No fan turns, or the switch does not measure them.", "Nothing, unless the switch is hot."};
  return {fmt::format("{} of its {} fans {} stopped (tachometer {}).", stopped.size(), all,
                      stopped.size() == 1 ? "has" : "have", join(stopped, ", "))};
}

Sentences word_firmware(const FabricFinding& finding) {
  const Reading& firmware = finding.measurements[0];
  FabricEnds nodes;
  for (const FabricEnds& member : finding.members) nodes.push_back(member[0]);
  const uint64_t usual = whole_measure(finding, "nodes_with_usual_firmware");
  return {fmt::format("{} firmware {}, while {} with the PSID {} {} {}{}.",
                      nodes.empty() ? "It runs" : counted(nodes.size(), "node") + " run",
                      firmware.value.text(), counted(usual, "other"), finding.measured("psid").text(),
                      usual == 1 ? "runs" : "run", firmware.limit.text(),
                      nodes.empty() ? "" : ": " + some_ends(nodes, 3))};
}

}  // namespace

std::optional<Sentences> word_physical_finding(const Sweep& sweep, const FabricFinding& finding) {
  using enum FabricRule;
  if (finding.is(high_ber) || finding.is(weak_lane) || finding.is(weak_light) || finding.is(strong_light))
    return word_signal(sweep, finding);
  if (finding.is(hot_module) || finding.is(hot_chip)) return word_heat(finding);
  if (finding.is(fan_stopped)) return word_fans(finding);
  if (finding.is(odd_firmware)) return word_firmware(finding);
  return std::nullopt;
}

std::string cable_details_text(const FabricFinding& finding) {
  std::string text;
  for (const Reading& reading : finding.measurements) {
    if (reading.name == "worst_lane")
      text += fmt::format(" Nearly all raw errors at {} are on lane {}.", side_text(finding, reading.at),
                          reading.value.text());
    if (reading.name == "link_down_reason")
      text += fmt::format(" As the reason for its last link-down, {} gives: {}.",
                          side_text(finding, reading.at), reading.value.text());
  }
  return text;
}

std::string serials_text(const FabricFinding& finding) {
  std::vector<const Reading*> serials;
  for (const Reading& reading : finding.measurements) {
    if (reading.name == "serial") serials.push_back(&reading);
  }
  if (serials.empty()) return "";
  const std::string first = serials[0]->value.text();
  if (finding.ends.size() == 1)
    return fmt::format(" {} serial number is {}.",
                       finding.is(FabricRule::hot_module) ? "Its" : "The module's", first);
  if (serials.size() == 1)
    return fmt::format(" The serial number at {} is {}.", side_text(finding, serials[0]->at), first);
  if (serials[0]->value == serials[1]->value) return fmt::format(" The cable's serial number is {}.", first);
  return fmt::format(" The serial numbers are {} at {} and {} at {}.", first,
                     side_text(finding, serials[0]->at), serials[1]->value.text(),
                     side_text(finding, serials[1]->at));
}

}  // namespace rdmakit
