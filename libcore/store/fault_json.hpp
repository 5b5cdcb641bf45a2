#pragma once

#include "format/json_writer.hpp"
#include "model/fault.hpp"
#include "store/json_input.hpp"

// How state files and histories keep faults. Every later release must read it.
namespace rdmakit {

void write_fault(JsonWriter& json, const Fault& fault);
void write_fault_book(JsonWriter& json, const FaultBook& book);

/// These throw UsageError.
Fault parse_fault(const Json& object);
FaultBook parse_fault_book(const Json& object);

/// A measurement's value. It is absent unless it is a number, a truth or text.
Value value_of_json(const Json& json);

}  // namespace rdmakit
