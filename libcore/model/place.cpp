#include "model/place.hpp"

#include <algorithm>

#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace rdmakit {
namespace {

enum class NameForm { bare, with_domain, description };

NameForm form_of_name(std::string_view name) {
  if (name.find_first_of(" ;") != std::string_view::npos) return NameForm::description;
  return name.find('.') != std::string_view::npos ? NameForm::with_domain : NameForm::bare;
}

}  // namespace

bool has_wildcard(std::string_view entry) {
  return entry.find_first_of("*?") != std::string_view::npos;
}

bool name_matches(const std::string& pattern, const std::string& name) {
  return form_of_name(pattern) == form_of_name(name) && glob_matches(pattern, name);
}

NodeName::NodeName(std::string_view name) {
  const auto parts = split(name, ' ');
  words = parts.size();
  if (words == 0) return;
  host = without_domain(parts[0]);
  domain = parts[0].substr(std::min(host.size() + 1, parts[0].size()));
  if (words > 1) device = parts[1];
}

Place Place::at_port(std::optional<unsigned> port, std::string label) const {
  Place place;
  place.names_ = names_;
  place.port_ = port;
  place.label_ = std::move(label);
  place.subnet_ = subnet_;
  return place;
}

const Place::Names& Place::names() const {
  static const Names none;
  return names_ ? *names_ : none;
}

Place::Key Place::key() const {
  return {guid(), port_, guid() ? std::string_view() : name().empty() ? device() : name()};
}

std::string Place::port_suffix() const {
  if (!port_) return label_.empty() ? "" : " " + label_;
  if (names().seen_from != SeenFrom::fabric) return fmt::format("/{}", *port_);
  return fmt::format(" port {}{}", *port_, label_.empty() ? "" : " (" + label_ + ")");
}

std::string Place::text() const {
  if (names().seen_from == SeenFrom::host) return device() + port_suffix();
  if (names().seen_from == SeenFrom::fleet)
    return device().empty() ? host() : host() + " " + device() + port_suffix();
  return names().title.empty() ? name() : names().title + port_suffix();
}

std::string Place::heading() const {
  const Names& own = names();
  if (!own.owner.empty()) return device().empty() ? own.owner : fmt::format("{} on {}", own.owner, text());
  return own.landmark.empty() ? text()
                              : fmt::format("{} (with {}){}", own.title, own.landmark, port_suffix());
}

Place host_place(std::string_view name, std::string owner) {
  const size_t dot = std::min(name.find('.'), name.size());
  return Place({.host = std::string(name.substr(0, dot)),
                .domain = std::string(name.substr(std::min(dot + 1, name.size()))),
                .owner = std::move(owner),
                .seen_from = Place::SeenFrom::host});
}

Place device_place(const Place& host, std::string device, std::optional<Guid> guid) {
  Place::Names names = host.names();
  names.device = std::move(device);
  names.guid = guid;
  return Place(std::move(names));
}

Place subnet_place(const std::string& subnet) {
  Place place({.name = "subnet " + subnet});
  place.set_subnet(subnet);
  return place;
}

std::string subnet_suffix(const Places& ends) {
  const bool is_named = !ends.empty() && ends[0].guid() && !ends[0].subnet().empty();
  return is_named ? fmt::format(" (subnet {})", ends[0].subnet()) : "";
}

std::string heading_of(const Places& ends) {
  std::vector<std::string> texts;
  texts.reserve(ends.size());
  for (const Place& end : ends) texts.push_back(end.heading());
  return join(texts,
              ends.size() == 2 && (ends[0].port() || ends[0].names().seen_from == Place::SeenFrom::trace)
                  ? " <-> "
                  : ", ") +
         subnet_suffix(ends);
}

std::string some_of(std::vector<std::string> texts, size_t most) {
  if (texts.size() <= most) return join(texts, ", ");
  const size_t more = texts.size() - most;
  texts.resize(most);
  return fmt::format("{} and {} more", join(texts, ", "), with_commas(more));
}

std::string some_places(const Places& places, size_t most) {
  std::vector<std::string> texts;
  texts.reserve(places.size());
  for (const Place& place : places) texts.push_back(place.text());
  return some_of(std::move(texts), most);
}

std::string short_port_name(std::string_view device, unsigned port) {
  return port > 1 ? fmt::format("{}/{}", device, port) : std::string(device);
}

}  // namespace rdmakit
