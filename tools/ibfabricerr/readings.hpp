#pragma once

#include <memory>
#include <optional>

#include "ibfabricerr/kept_state.hpp"
#include "rules/fabric/check.hpp"
#include "store/history/history.hpp"

namespace rdmakit::ibfabricerr {

/// The sweep that a command judges, what it is compared with, and the faults that are known.
struct Readings {
  std::shared_ptr<History> history;  ///< If the sweep or its baseline is in one.
  /// Save it once the findings are out, so that a crash repeats them and does not lose them.
  std::unique_ptr<KeptState> state;
  Sweep sweep;
  std::optional<Sweep> baseline;
  std::optional<Sweep> remembered;
  std::optional<Past> past;
  std::shared_ptr<FaultBook> book;
  std::optional<Timeline::Step> step;  ///< If the book has not yet seen the sweep.
  std::optional<TimeSpan> span;
  bool is_whole = false;  ///< The options' selection has not been applied.
  std::string found_history;
  Problems problems;  ///< What the history lacks.

  // In this order, once the sweep and any book are set. `kept` is a state's last reading of the whole fabric.

  /// Makes the sweep the book's next, and corrects the times of `kept` if the clock proves to have been
  /// wrong.
  void step_on(Sweep& kept, WallTime now);
  void put_off_half_read_links(const Sweep& kept);
  void set_baseline(std::optional<Sweep> kept, const ReadPlan& plan);
  /// Gives it the history's events up to that sweep.
  void look_back_from(const History::Entry& entry);

  FabricMemory memory() const { return {book.get(), step, span, !problems.empty()}; }
  /// A copy of whole readings with the plan's selection, for a book that has seen them.
  Readings narrowed(const ReadPlan& plan) const;
};

}  // namespace rdmakit::ibfabricerr
