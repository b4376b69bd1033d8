#include "formats/tables/derived_rows.h"

#include "formats/tables/partition_columns.h"

namespace faro {
namespace {

// As Layout::folder_cells has it.
std::string ValueInPath(const RowRange& range, const std::string& name) {
  if (name.empty()) return range.file_name;
  const std::vector<PartitionColumn> folders = PartitionColumnsOf(range.path);
  return std::ranges::find(folders, name, &PartitionColumn::name)->value;
}

// Puts in the columns that a file has only in its path.
class WithPartitionCells final : public Source {
 public:
  WithPartitionCells(std::unique_ptr<Source> rows, const RowRange& range, const Layout& layout)
      : rows_(std::move(rows)), layout_(layout) {
    for (const auto& [cell, name] : layout.folder_cells)
      values_.emplace_back().Add(ValueInPath(range, name));
  }

  SourceBatch Next() override {
    SourceBatch batch = rows_->Next();
    raw::Rows& rows = batch.rows;
    const size_t width = rows.width + values_.size();
    cells_.resize(rows.count * width);
    for (size_t row = 0; row < rows.count; ++row)
      Complete(rows[row], std::span(cells_).subspan(row * width, width));
    rows = {rows.texts, cells_.data(), rows.count, width};
    return batch;
  }

  ReadPosition Position() const override { return rows_->Position(); }

 private:
  void Complete(std::span<const Cell> own, std::span<Cell> all) const {
    for (size_t cell = 0, folder = 0; cell < all.size(); ++cell) {
      const bool is_folder = folder < values_.size() && layout_.folder_cells[folder].first == cell;
      all[cell] = is_folder ? Cell::Of(values_[folder++].View()) : own[cell - folder];
    }
  }

  std::unique_ptr<Source> rows_;
  const Layout& layout_;
  std::vector<raw::ByteBuilder> values_;
  std::vector<Cell> cells_;
};

// It cuts a batch at a row that does not fit its columns.
class DerivedRows final : public Source {
 public:
  DerivedRows(std::unique_ptr<Source> source, std::string path, RowDeriver deriver)
      : source_(std::move(source)), path_(std::move(path)), deriver_(std::move(deriver)) {}

  SourceBatch Next() override {
    if (unread_.Empty()) unread_ = source_->Next();
    raw::Rows& rows = unread_.rows;
    texts_.resize(rows.count);
    cells_.resize(rows.count * rows.width);
    SourceBatch batch{{texts_.data(), cells_.data(), 0, rows.width}};
    batch.doubts = std::exchange(unread_.doubts, {});
    batch.filtered = std::exchange(unread_.filtered, 0);
    size_t row = 0;
    try {
      if (const auto passed = deriver_.DeriveAll(rows, texts_.data(), cells_.data())) {
        batch.rows.count = *passed;
        batch.filtered += (row = rows.count) - *passed;
      }
      for (; row < rows.count; ++row) {
        if (deriver_.MayPass(row)) {
          Derive(rows.texts[row], rows[row], batch);
        } else {
          ++batch.filtered;
        }
      }
      batch.then = std::exchange(unread_.then, std::nullopt);
      rows.count = 0;
    } catch (const Error& error) {
      batch.then = {rows.texts[row], error, dynamic_cast<const BadRecord*>(&error) != nullptr};
      rows = {rows.texts + row + 1, rows.cells + (row + 1) * rows.width, rows.count - row - 1,
              rows.width};
    }
    return batch;
  }

  ReadPosition Position() const override { return source_->Position(); }

 private:
  void Derive(const raw::Record& text, std::span<const Cell> given, SourceBatch& batch) {
    const size_t row = batch.rows.count;
    Cell* const cells = cells_.data() + row * given.size();
    for (size_t i = 0; i < given.size(); ++i) cells[i] = given[i];
    const bool passes = deriver_.Derive(cells, row);
    if (auto doubt = deriver_.TakeDoubt()) [[unlikely]] {
      batch.doubts.push_back({doubt->first, doubt->second, path_, Position().OffsetOf(text.data)});
    }
    if (passes) {
      texts_[batch.rows.count++] = text;
    } else {
      ++batch.filtered;
    }
  }

  std::unique_ptr<Source> source_;
  std::string path_;
  RowDeriver deriver_;
  SourceBatch unread_;
  std::vector<raw::Record> texts_;
  std::vector<Cell> cells_;
};

}  // namespace

std::unique_ptr<Source> OpenDerivedRows(RowRange range, const Layout& layout,
                                        const std::vector<ChosenColumn>& columns, uint64_t memory,
                                        std::span<const TypeGuess> guesses) {
  size_t source = 0;
  for (const ChosenColumn& chosen : columns) {
    const auto folder = std::ranges::find(layout.folder_cells, chosen.column.cell,
                                          &std::pair<uint32_t, std::string>::first);
    const bool is_folder = folder != layout.folder_cells.end();
    source += is_folder ? 0 : 1;
    if (!Derivation::Filters(chosen) || !guesses.empty()) continue;
    const auto filter = std::make_shared<Derivation>(chosen);
    if (!is_folder) {
      range.tests.push_back(
          {source - 1,
           [filter](Cell least, Cell most) { return filter->MayPassBetween(least, most); },
           [filter](const Cell* cells, std::span<uint8_t> may_pass) {
             filter->RuleOut(cells, 1, may_pass);
           }});
      continue;
    }
    raw::ByteBuilder value;
    value.Add(ValueInPath(range, folder->second));
    if (!filter->MayPass(Cell::Of(value.View()))) return std::make_unique<NoRows>();
  }
  std::unique_ptr<Source> rows = FindTableFormat(layout.format)->read(range, layout, memory);
  if (!layout.folder_cells.empty())
    rows = std::make_unique<WithPartitionCells>(std::move(rows), range, layout);
  if (!guesses.empty()) rows = CheckGuesses(std::move(rows), guesses);
  RowDeriver deriver(columns);
  if (deriver.IsIdle()) return rows;
  return std::make_unique<DerivedRows>(std::move(rows), range.path, std::move(deriver));
}

}  // namespace faro
