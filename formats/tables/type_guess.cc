#include "formats/tables/type_guess.h"

#include <fmt/format.h>

#include <deque>

namespace faro {
namespace {

// Evidence only grows, so if no map's changes the type, then that of them all would not.
class GuessCheck {
 public:
  explicit GuessCheck(const TypeGuess& guess)
      : guess_(guess),
        counts_(guess.guessed, guess.evidence),
        as_scanned_{.column = guess.guessed.column},
        nulls_(as_scanned_) {}

  void Check(const raw::Rows& rows) {
    if (!counts_.WantsMore(false)) return;
    const Column& column = guess_.guessed.column;
    std::array<uint8_t, raw::kBatchRecords> flags;
    const std::span is_news = std::span(flags).first(rows.count);
    counts_.FindNews(rows.cells + column.cell, rows.width, is_news);
    if (std::ranges::count(is_news, 1) == 0) return;
    for (size_t row = 0; row < rows.count && counts_.WantsMore(false); ++row) {
      if (is_news[row] == 0) continue;
      Cell cell = rows[row][column.cell];
      nulls_.Apply(cell, row, reader_);
      counts_.See(cell);
    }
    if (counts_.Type() != column.value_type || counts_.Ambiguity() ||
        counts_.Evidence().nested != guess_.evidence.nested) {
      throw WrongGuess(
          fmt::format("column {} needs another type than its first rows did", column.name));
    }
  }

 private:
  const TypeGuess& guess_;
  TypeCounts counts_;
  ChosenColumn as_scanned_;
  Derivation nulls_;
  CellReader reader_;
};

class CheckedRows final : public Source {
 public:
  CheckedRows(std::unique_ptr<Source> rows, std::span<const TypeGuess> guesses)
      : rows_(std::move(rows)), checks_(guesses.begin(), guesses.end()) {}

  SourceBatch Next() override {
    SourceBatch batch = rows_->Next();
    if (batch.rows.count == 0) return batch;
    for (GuessCheck& check : checks_) check.Check(batch.rows);
    return batch;
  }

  ReadPosition Position() const override { return rows_->Position(); }

 private:
  std::unique_ptr<Source> rows_;
  std::deque<GuessCheck> checks_;
};

}  // namespace

std::unique_ptr<Source> CheckGuesses(std::unique_ptr<Source> rows,
                                     std::span<const TypeGuess> guesses) {
  return std::make_unique<CheckedRows>(std::move(rows), guesses);
}

}  // namespace faro
