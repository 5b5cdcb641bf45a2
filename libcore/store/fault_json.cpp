#include "store/fault_json.hpp"

#include <algorithm>
#include <concepts>

#include "base/error.hpp"
#include "base/text.hpp"

// Each type lists its members once, for both the writer and the reader. A member that has its default value
// is left out.
namespace rdmakit {
namespace {

template <class T, class Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

/// A place as it is stored.
struct KeptPlace {
  Place::Names names;
  std::optional<unsigned> port;
  std::string label;
  std::string subnet;
  std::optional<unsigned> plane;
};

void list_members(auto&& member, Is<KeptPlace> auto& place) {
  auto& names = place.names;
  member("guid", names.guid)("name", names.name)("port", place.port)("label", place.label);
  member("host", names.host)("domain", names.domain)("device", names.device)("seen_from", names.seen_from);
  member("title", names.title)("landmark", names.landmark)("switch", names.is_switch);
  member("nameless", names.is_nameless)("shared", names.name_is_shared)("subnet", place.subnet)("plane",
                                                                                                place.plane);
}

void list_members(auto&& member, Is<KeptMeasurement> auto& each) {
  member("at", each.at)("name", each.name)("value", each.value)("limit", each.limit)("rise", each.is_rise);
}

void list_members(auto&& member, Is<KeptCable> auto& cable) {
  member("near", cable.near)("far", cable.far)("width", cable.width)("speed", cable.speed);
}

void list_members(auto&& member, Is<FaultPart> auto& part) {
  member("rule", part.rule)("kind", part.kind)("severity", part.severity)("status", part.status);
  member("present", part.is_present)("drains", part.drains)("ends", part.ends)("members", part.members);
  member("measurements", part.measurements)("evidence", part.evidence)("advice", part.advice);
  member("weight", part.weight)("sightings", part.sightings)("cables", part.cables);
  member("acknowledged", part.acknowledged)("since", part.since)("known_since", part.known_since);
  member("last_seen", part.last_seen)("ended", part.ended)("unseen", part.unseen)("closed_by",
                                                                                  part.closed_by);
}

void list_members(auto&& member, Is<Fault> auto& fault) {
  member("id", fault.id)("status", fault.status)("times_opened", fault.times_opened)("opened", fault.opened);
  member("closed", fault.closed)("closed_by", fault.closed_by)("reason", fault.reason);
  member("patience", fault.patience)("waited", fault.waited)("down", fault.is_down);
  member("down_alone", fault.down_alone)("clean_time", fault.clean_time)("clean_bytes", fault.clean_bytes);
  member("parts", fault.parts);
}

void list_members(auto&& member, Is<Timeline::Leap> auto& leap) {
  member("from", leap.from)("to", leap.to);
}

void list_members(auto&& member, Is<AcknowledgementAge> auto& age) {
  member("entry", age.entry)("first_read", age.first_read)("in_advance", age.is_in_advance);
}

void list_members(auto&& member, Is<FaultBook> auto& book) {
  member("last_id", book.last_id)("time", book.timeline.last)("leap", book.timeline.leap);
  member("acknowledgements", book.acknowledgements)("faults", book.faults);
}

constexpr const auto& names_of(Severity /*tag*/) {
  return severity_names;
}
constexpr const auto& names_of(FaultStatus /*tag*/) {
  return fault_status_names;
}
constexpr const auto& names_of(ClosedBy /*tag*/) {
  return closed_by_names;
}
constexpr std::array<std::string_view, 4> names_of(Place::SeenFrom /*tag*/) {
  return {"fabric", "host", "fleet", "trace"};
}

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;

struct MemberWriter {
  JsonWriter& json;

  template <class T>
  const MemberWriter& operator()(std::string_view name, const T& value) const {
    bool is_default = false;
    if constexpr (Optional<T>) {
      is_default = !value;
    } else if constexpr (List<T>) {
      is_default = value.empty();
    } else if constexpr (std::equality_comparable<T> && !std::is_enum_v<T>) {
      is_default = value == T();
    }
    if (is_default) return *this;
    json.key(name);
    write(value);
    return *this;
  }

  template <class T>
  void write(const T& value) const {
    if constexpr (Optional<T>) {
      if (value) write(*value);
    } else if constexpr (List<T>) {
      json.array([&] { std::ranges::for_each(value, [&](const auto& each) { write(each); }); });
    } else if constexpr (std::same_as<T, Place>) {
      write(KeptPlace{value.names(), value.port(), value.label(), value.subnet(), value.plane()});
    } else if constexpr (std::same_as<T, WallTime>) {
      json.value(to_unix_ms(value));
    } else if constexpr (std::same_as<T, Seconds>) {
      json.value(value.count());
    } else if constexpr (std::same_as<T, LinkSpeed>) {
      json.value(to_string(value));
    } else if constexpr (std::is_enum_v<T>) {
      json.value(names_of(value)[static_cast<size_t>(value)]);
    } else if constexpr (std::constructible_from<Value, T>) {
      json.value(value);
    } else {
      json.object([&] { list_members(*this, value); });
    }
  }
};

struct MemberReader {
  const Json& object;

  template <class T>
  const MemberReader& operator()(const char* name, T& value) const {
    if (const Json* member = optional_member(object, name)) read(*member, name, value);
    return *this;
  }

  template <class T>
  static T known(std::optional<T> value, const char* name) {
    if (!value) throw UsageError("a fault's \"{}\" has no valid value", name);
    return *value;
  }

  template <class T>
  static void read(const Json& json, const char* name, T& value) {
    if constexpr (Optional<T>) {
      read(json, name, value.emplace());
    } else if constexpr (List<T>) {
      for (const Json& each : json.get_ref<const Json::array_t&>()) read(each, name, value.emplace_back());
    } else if constexpr (std::same_as<T, Place>) {
      KeptPlace kept;
      read(json, name, kept);
      value = Place(std::move(kept.names), kept.port, std::move(kept.label));
      value.set_subnet(std::move(kept.subnet));
      value.set_plane(kept.plane.value_or(0));
    } else if constexpr (std::same_as<T, WallTime>) {
      constexpr double latest = 1e15;
      value =
          known(from_unix_ms(static_cast<int64_t>(std::clamp(json.get<double>(), -latest, latest))), name);
    } else if constexpr (std::same_as<T, Seconds>) {
      constexpr double longest = 1e9;
      value = Seconds(std::clamp(json.get<double>(), 0.0, longest));
    } else if constexpr (std::same_as<T, LinkSpeed>) {
      value = known(parse_link_speed(as_text(json, name)), name);
    } else if constexpr (std::is_enum_v<T>) {
      value = known(enumerator_named<T>(names_of(value), as_text(json, name)), name);
    } else if constexpr (std::same_as<T, Value>) {
      value = value_of_json(json);
    } else if constexpr (std::unsigned_integral<T> && !std::same_as<T, bool>) {
      value = static_cast<T>(as_unsigned(json, name, std::numeric_limits<T>::max()));
    } else if constexpr (std::constructible_from<Value, T>) {
      value = json.get<T>();
    } else {
      list_members(MemberReader{json}, value);
    }
  }
};

void require_whole(const Fault& fault) {
  if (fault.parts.empty() || fault.closed.has_value() != (fault.status == FaultStatus::closed))
    throw UsageError("the fault {} is not whole", fault.id);
}

template <class T>
T parse_listed(const Json& object) try {
  T value;
  list_members(MemberReader{object}, value);
  return value;
} catch (const Json::exception&) {
  throw UsageError("a member of a fault has the wrong type");
}

}  // namespace

void write_fault(JsonWriter& json, const Fault& fault) {
  MemberWriter{json}.write(fault);
}

void write_fault_book(JsonWriter& json, const FaultBook& book) {
  MemberWriter{json}.write(book);
}

Fault parse_fault(const Json& object) {
  auto fault = parse_listed<Fault>(object);
  require_whole(fault);
  return fault;
}

FaultBook parse_fault_book(const Json& object) {
  auto book = parse_listed<FaultBook>(object);
  std::ranges::for_each(book.faults, require_whole);
  return book;
}

Value value_of_json(const Json& json) {
  if (json.is_number_unsigned()) return json.get<uint64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_boolean()) return json.get<bool>();
  return json.is_string() ? Value(json.get<std::string>()) : Value();
}

}  // namespace rdmakit
