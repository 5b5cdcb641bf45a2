#pragma once

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "format/fields.hpp"

// Fields whose value is a list: one text in a cell, and an array in JSON.
namespace rdmakit {

template <class Row, class ListOf, class Spell>
Field<Row> list_field(const ColumnSpec& spec, ListOf list_of, Spell spell) {
  return {.spec = spec,
          .value = [list_of, spell](const Row& row) { return spell(list_of(row)); },
          .json = [list_of](JsonWriter& json, const Row& row) { json.values(list_of(row)); }};
}

template <class Row, class WordsOf>
Field<Row> words_field(const ColumnSpec& spec, WordsOf words_of) {
  return list_field<Row>(spec, words_of, [](const auto& words) { return join(words, " "); });
}

template <class Row, class HostsOf>
Field<Row> hostlist_field(const ColumnSpec& spec, HostsOf hosts_of) {
  return list_field<Row>(spec, hosts_of, fold_hostlist);
}

}  // namespace rdmakit
