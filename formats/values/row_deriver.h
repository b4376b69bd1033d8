// What a job may ask of its cells besides their bytes: nulls, text, time buckets, tests and the
// fields of a C++ row. Rows from a file and rows from an earlier operator both come this way.
#pragma once

#include "formats/values/condition.h"
#include "formats/values/time_bucket.h"

namespace faro {

struct ChosenColumn {
  raw::ColumnRequest request;
  raw::Column column;
  // If it is binary and the column is not, it is printed.
  CellForm source_form = CellForm::kAsWritten;
};

// The column as the job gets its cells.
raw::Column AsDerived(const ChosenColumn& chosen);

// What is done to the cells of one column.
class Derivation {
 public:
  // The column outlives it. Throws a usage Error for a test or a zone that cannot be followed.
  explicit Derivation(const ChosenColumn& chosen);

  static bool IsNeeded(const ChosenColumn& chosen);
  static bool Filters(const ChosenColumn& chosen);

  bool Filters() const { return Filters(chosen_); }
  uint32_t Place() const { return chosen_.column.cell; }

  // Returns false if the row is to be left out. What the cell becomes lasts until `row` comes
  // again. Throws as CellReader::Read does.
  bool Apply(Cell& cell, size_t row, CellReader& reader);

  // As Condition::RuleOut, where it filters cells as they come.
  bool RuleOut(const Cell* cells, size_t stride, std::span<uint8_t> may_pass) const;
  // The fast path of Apply, where it does not filter. Returns false, with the cells spoilt, if it
  // is not sure of them all.
  bool ApplyToAll(Cell* cells, size_t stride, size_t count, CellReader& reader);

  // False only if it is sure that no such row would pass. The cells are padded.
  bool MayPass(Cell cell);
  bool MayPassBetween(Cell least, Cell most);

 private:
  Cell Printed(Cell cell, size_t row) const;
  bool IsNullMarker(Cell cell, size_t row) const;
  std::string_view BucketOf(std::string_view cell, CellReader& reader);
  CellReader::Clock CheckedClock(std::string_view cell, CellReader& reader) const;

  const ChosenColumn& chosen_;
  bool prints_;
  std::optional<TimeBucket> bucket_;
  std::optional<Condition> condition_;
  IsoMomentParser moments_;
  raw::PaddedBuffer rooms_{raw::kBatchRecords * kLongestValueText};
};

class RowDeriver {
 public:
  // The columns outlive it.
  explicit RowDeriver(const std::vector<ChosenColumn>& columns);

  bool IsIdle() const { return derivations_.empty(); }

  // The fast path of Derive. It copies the rows that pass, and returns how many they are; or
  // nothing, if any row needs care.
  std::optional<size_t> DeriveAll(const raw::Rows& rows, raw::Record* texts, Cell* cells);
  // After that: false if the row is sure to be left out.
  bool MayPass(size_t row) const { return may_pass_[row] != 0; }

  // Changes a row's cells in place, as Derivation::Apply does. `row` is below raw::kBatchRecords.
  bool Derive(Cell* cells, size_t row) {
    return std::ranges::all_of(derivations_, [&](Derivation& derivation) {
      return derivation.Apply(cells[derivation.Place()], row, reader_);
    });
  }

  // As CellReader has it.
  auto TakeDoubt() { return reader_.TakeDoubt(); }

 private:
  std::vector<Derivation> derivations_;
  std::array<uint8_t, raw::kBatchRecords> may_pass_{};
  CellReader reader_;
};

}  // namespace faro
