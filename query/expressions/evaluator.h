// Runs a program on batches of rows, an instruction at a time.
#pragma once

#include <deque>

#include "formats/values/cell_reader.h"
#include "query/expressions/builtin.h"

namespace faro::expressions {

class Evaluator {
 public:
  // The program outlives it. Its constants are evaluated now. The texts and lists of a batch may
  // take `most_bytes`, beyond which Arena::Full is thrown.
  Evaluator(const Program& program, size_t most_bytes);

  // Frees the values of the batch before. The rows last until the next call.
  void Begin(const raw::Rows& rows);

  // Its arguments have been evaluated for those rows.
  void Run(uint32_t instruction, Selection rows) {
    Call& call = calls_[instruction];
    kernels_[instruction] != nullptr ? kernels_[instruction](call, rows) : Load(call, rows);
  }

  // Makes cells of its values, `stride` apart. Returns the place in `rows` of the first that the
  // type cannot hold, if any.
  std::optional<uint16_t> Store(uint32_t instruction, const CellType& type, Selection rows,
                                Cell* cells, size_t stride);

  Register operator[](uint32_t instruction) const { return calls_[instruction].result; }
  Arena& Memory() { return arena_; }
  CellReader& Reader() { return reader_; }

  // Throws the error that a failed value of that row stands for. It is a BadRecord unless only a
  // flag can say how to read a cell.
  [[noreturn]] void Raise(const Value& failure, size_t row);

 private:
  void Load(Call& call, Selection rows);
  Value LoadCarefully(const Instruction& load, Cell cell);

  const Program& program_;
  std::vector<Value> values_;
  Arena constants_;
  Arena arena_;
  std::vector<Call> calls_;
  std::vector<Kernel> kernels_;
  raw::Rows rows_{};
  CellReader reader_;
  std::array<Cell, raw::kBatchRecords> gathered_;
  std::array<ShortNumber, raw::kBatchRecords> numbers_;
};

// The reason of a failure to read a cell, which try_cast and `is null` can pass over.
inline constexpr std::array kMisfitCell = std::to_array("does not fit its column's type");

}  // namespace faro::expressions
