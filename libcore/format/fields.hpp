#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "base/value.hpp"
#include "format/json_writer.hpp"
#include "format/metric_writer.hpp"
#include "format/page.hpp"

// Each type of row declares its fields once. Its columns, JSON members and metric labels all follow.
namespace rdmakit {

/// How a table shows a value to people. CSV and JSON always get the exact value.
enum class Cell {
  text,
  elastic,   ///< Text that may be cut short to fit a terminal.
  address,   ///< The same for a node, a port or a cable. The cut spares devices and port numbers.
  trailing,  ///< Words that are never cut. On a terminal they wrap, or move below their row.
  number,    ///< This and the styles below are aligned to the right.
  decimal,   ///< Two decimals.
  count,     ///< 12.3M
  bytes,     ///< 12.3 MB
  percent,   ///< A ratio: 0.48 shows as 48.0%.
  tiny,      ///< A bit error rate: 2e-7, or 0 for what is too small to measure.
};

/// Where a field appears. Combine them with |.
enum class In : unsigned {
  table = 1,
  csv = 2,  ///< Also in tables with -v.
  columns = table | csv,
  request = 4,  ///< A column only when -o names it.
  json = 8,
  labels = 16,          ///< Of the row's info metric.
  table_if_known = 32,  ///< In tables that have a value for it.
  csv_end = 64,         ///< In CSV after the released columns, so that those keep their places.
};

constexpr In operator|(In a, In b) {
  return static_cast<In>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

constexpr In without(In uses, In left_out) {
  return static_cast<In>(static_cast<unsigned>(uses) & ~static_cast<unsigned>(left_out));
}

struct ColumnSpec {
  std::string name;  ///< Of the column, the JSON member and the label. Scripts depend on it.
  Cell cell = Cell::text;
  In uses = In::columns;
  std::string help;
  std::string heading;  ///< In tables; the name in capitals if empty.

  bool is_in(In places) const { return (static_cast<unsigned>(uses) & static_cast<unsigned>(places)) != 0; }
  bool is_column() const { return is_in(without(uses, In::json | In::labels)); }
};

template <class Row>
struct Field {
  ColumnSpec spec;
  std::function<Value(const Row&)> value;
  std::function<Tone(const Row&)> tone;
  /// Writes the JSON value in the place of `value`, for a list or an object.
  std::function<void(JsonWriter&, const Row&)> json;
  /// Whether the true value may be higher. Tables then add a +.
  std::function<bool(const Row&)> is_lower_bound;
};

template <class Row>
using FieldTable = std::vector<Field<Row>>;

template <class Row>
FieldTable<Row> operator+(FieldTable<Row> first, const FieldTable<Row>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The fields of a part of a row, as fields of the row. `part_of` finds the part.
template <class Row, class Part, class PartOf>
FieldTable<Row> fields_of_part(const FieldTable<Part>& fields, PartOf part_of) {
  const auto through = [part_of]<class Result>(const std::function<Result(const Part&)>& inner) {
    using Outer = std::function<Result(const Row&)>;
    return inner ? Outer([inner, part_of](const Row& row) { return inner(part_of(row)); }) : Outer();
  };
  FieldTable<Row> adapted;
  for (const Field<Part>& field : fields) {
    adapted.push_back(
        {field.spec, through(field.value), through(field.tone), {}, through(field.is_lower_bound)});
    if (field.json) {
      adapted.back().json = [inner = field.json, part_of](JsonWriter& json, const Row& row) {
        inner(json, part_of(row));
      };
    }
  }
  return adapted;
}

/// The same for a part that a row may lack. `part_of` gives null then, and the fields are absent.
template <class Row, class Part, class PartOf>
FieldTable<Row> fields_of_optional_part(const FieldTable<Part>& fields, PartOf part_of) {
  FieldTable<Row> adapted =
      fields_of_part<Row>(fields, [part_of](const Row& row) -> const Part& { return *part_of(row); });
  for (Field<Row>& field : adapted) {
    if (field.value)
      field.value = [inner = field.value, part_of](const Row& row) {
        return part_of(row) ? inner(row) : Value();
      };
    if (field.tone)
      field.tone = [inner = field.tone, part_of](const Row& row) {
        return part_of(row) ? inner(row) : Tone::plain;
      };
    if (field.json)
      field.json = [inner = field.json, part_of](JsonWriter& json, const Row& row) {
        part_of(row) ? inner(json, row) : json.value({});
      };
  }
  return adapted;
}

/// A field's name, and where it appears if that differs from its declaration.
struct FieldChoice {
  FieldChoice(const char* field_name, std::optional<In> other_uses = {})
      : name(field_name), uses(other_uses) {}

  std::string_view name;
  std::optional<In> uses;
};

/// The chosen fields, in that order. It is for a report that shows shared fields in a way of its own.
template <class Row>
FieldTable<Row> pick_fields(const FieldTable<Row>& fields, std::initializer_list<FieldChoice> choices) {
  FieldTable<Row> picked;
  for (const FieldChoice& choice : choices) {
    const auto found = std::find_if(fields.begin(), fields.end(),
                                    [&](const Field<Row>& field) { return field.spec.name == choice.name; });
    if (found == fields.end()) throw std::logic_error("there is no field " + std::string(choice.name));
    picked.push_back(*found);
    picked.back().spec.uses = choice.uses.value_or(found->spec.uses);
  }
  return picked;
}

template <class Row>
void write_members(JsonWriter& json, const FieldTable<Row>& fields, const std::type_identity_t<Row>& row) {
  for (const Field<Row>& field : fields) {
    if (!field.spec.is_in(In::json)) continue;
    json.key(field.spec.name);
    field.json ? field.json(json, row) : json.value(field.value(row));
  }
}

/// An array with an object for each row.
template <class Row, class Rows>
void write_objects(JsonWriter& json, const FieldTable<Row>& fields, const Rows& rows) {
  json.objects(rows, [&](const Row& row) { write_members(json, fields, row); });
}

template <class Row>
Labels labels_of(const FieldTable<Row>& fields, const std::type_identity_t<Row>& row, Labels labels = {}) {
  for (const Field<Row>& field : fields) {
    if (field.spec.is_in(In::labels)) labels.add(field.spec.name, field.value(row));
  }
  return labels;
}

/// Rows and columns of any type. Cells are computed on demand, so no copy of a large report is held.
struct Table {
  std::vector<ColumnSpec> columns;
  size_t rows = 0;
  std::function<Value(size_t row, size_t column)> value;
  std::function<Tone(size_t row, size_t column)> tone;
  std::function<bool(size_t row, size_t column)> is_lower_bound;
};

template <class Row>
std::vector<ColumnSpec> column_specs(const FieldTable<Row>& fields) {
  std::vector<ColumnSpec> specs;
  for (const Field<Row>& field : fields) {
    if (field.spec.is_column()) specs.push_back(field.spec);
  }
  return specs;
}

template <class Item>
std::vector<const Item*> pointers_to(const std::vector<Item>& items) {
  std::vector<const Item*> pointers;
  pointers.reserve(items.size());
  for (const Item& item : items) pointers.push_back(&item);
  return pointers;
}

/// The table keeps `rows`, so make them cheap: pointers or references into the model.
template <class Row>
Table make_table(FieldTable<Row> fields, std::vector<Row> rows) {
  std::erase_if(fields, [](const Field<Row>& field) { return !field.spec.is_column(); });
  const auto data =
      std::make_shared<std::pair<FieldTable<Row>, std::vector<Row>>>(std::move(fields), std::move(rows));
  return {column_specs(data->first), data->second.size(),
          [data](size_t row, size_t column) { return data->first[column].value(data->second[row]); },
          [data](size_t row, size_t column) {
            const auto& tone = data->first[column].tone;
            return tone ? tone(data->second[row]) : Tone::plain;
          },
          [data](size_t row, size_t column) {
            const auto& is_lower_bound = data->first[column].is_lower_bound;
            return is_lower_bound && is_lower_bound(data->second[row]);
          }};
}

}  // namespace rdmakit
