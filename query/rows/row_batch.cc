#include "query/rows/row_batch.h"

#include <cmath>
#include <numeric>

namespace faro::query {
namespace {

constexpr char kKindFollows = '\xFF';  // No UTF-8 starts with it.

}  // namespace

void RowBatch::Begin(const raw::Rows& rows) {
  rows_ = rows;
  memory_.release();
  parsed_.clear();
  failures_.clear();
}

template <class Add>
[[gnu::noinline]] std::string_view RowBatch::Carefully(size_t row, Add add) {
  scratch_.Clear();
  try {
    add();
  } catch (const Error&) {
    failures_.try_emplace(row, std::current_exception());
  }
  if (const auto doubt = cells_.TakeDoubt()) {
    host_.MapEach({&TextAt(row), 1},
                  [&](size_t /*row*/) { host_.Doubt(doubt->first, doubt->second); });
  }
  char* const piece = Allocate<char>(scratch_.Size());
  return {piece, raw::Copy(piece, scratch_.View())};
}

Pieces RowBatch::GroupBytes(const KeyColumn& key) {
  const raw::Rows rows = rows_;
  auto* const pieces = Allocate<std::string_view>(rows.count);
  const Cell* cell = rows.cells + key.column.cell;
  if (key.column.cell_type.form == CellForm::kAsWritten) {
    for (size_t row = 0; row < rows.count; ++row, cell += rows.width) pieces[row] = cell->View();
    return pieces;
  }
  for (size_t row = 0; row < rows.count; ++row, cell += rows.width) {
    pieces[row] = cell->View();
    if (cell->kind == CellKind::kUnknown && (*cell->data != kKindFollows || cell->size == 0))
        [[likely]] {
      continue;
    }
    char* const bytes = Allocate<char>(2 + cell->size);
    bytes[0] = kKindFollows;
    bytes[1] = static_cast<char>(CellOfKey(key, *cell).kind);
    pieces[row] = {bytes, raw::Copy(bytes + 2, cell->View())};
  }
  return pieces;
}

Cell RowBatch::CellOfGroup(const KeyColumn& key, std::string_view bytes) {
  if (key.column.cell_type.form == CellForm::kAsWritten || !bytes.starts_with(kKindFollows))
    return Cell::Of(bytes);
  return {bytes.data() + 2, bytes.size() - 2, static_cast<CellKind>(bytes[1])};
}

const ShortNumber* RowBatch::Numbers(const Column& column) {
  const auto known = std::ranges::find(parsed_, column.cell, &Parsed::cell);
  if (known != parsed_.end()) return known->numbers;
  auto* const numbers = Allocate<ShortNumber>(rows_.count);
  ReadShorts(column, rows_.cells + column.cell, rows_.width, {numbers, rows_.count});
  return parsed_.emplace_back(Parsed{column.cell, numbers}).numbers;
}

[[gnu::flatten]] Pieces RowBatch::TextKeys(const KeyColumn& key) {
  const size_t count = rows_.count;
  auto* const pieces = Allocate<std::string_view>(count);
  size_t size = 0;
  for (size_t row = 0; row < count; ++row) size += 2 * size_t{RowAt(row)[key.column].size} + 4;
  char* out = Allocate<char>(size);
  for (size_t row = 0; row < count; ++row) {
    pieces[row] = {out, PutTextKey(out, CellOfKey(key, RowAt(row)[key.column]))};
    out += pieces[row].size();
  }
  return pieces;
}

Pieces RowBatch::Keys(const KeyColumn& key) {
  const Column& column = key.column;
  if (column.type == ColumnType::kText && !key.descending) return TextKeys(key);
  const size_t count = rows_.count;
  const bool is_text = IsReadAsText(column.type);
  const ShortNumber* const numbers = is_text ? nullptr : Numbers(column);
  auto* const pieces = Allocate<std::string_view>(count);
  char* word = Allocate<char>(count * sizeof(uint64_t));
  const uint64_t flip = key.descending ? UINT64_MAX : 0;
  for (size_t row = 0; row < count; ++row, word += sizeof(uint64_t)) {
    if (!is_text && numbers[row].places != kNotShort && FitsKeyWord(numbers[row])) [[likely]] {
      pieces[row] = {word, raw::PutOrdered<false, false>(word, KeyWord(numbers[row]) ^ flip)};
    } else if (RowAt(row)[column].IsNull()) {
      *word = kEmptyCell;
      pieces[row] = {word, 1};
    } else {
      pieces[row] = Carefully(row, [&] {
        cells_.AddSortKey(column, key.descending, CellOfKey(key, RowAt(row)[column]), scratch_);
      });
    }
  }
  return pieces;
}

Pieces RowBatch::Keys(const std::vector<KeyColumn>& keys) {
  if (keys.empty()) return empty_pieces_.data();
  if (keys.size() == 1) return Keys(keys[0]);
  const size_t count = rows_.count;
  std::pmr::vector<Pieces> columns(keys.size(), &memory_);
  size_t size = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    columns[i] = Keys(keys[i]);
    for (size_t row = 0; row < count; ++row) size += columns[i][row].size();
  }
  auto* const pieces = Allocate<std::string_view>(count);
  char* out = Allocate<char>(size);

  for (size_t row = 0; row < count; ++row) {
    char* const start = out;
    for (const Pieces column : columns) out = AddPiece(out, column[row]);
    pieces[row] = {start, out};
  }
  return pieces;
}

const double* RowBatch::Sizes(const Column& column) {
  static constexpr auto kScales = [] {
    std::array<double, kPowersOfTen.size()> scales{};
    for (size_t i = 0; i < scales.size(); ++i) scales[i] = 1 / static_cast<double>(kPowersOfTen[i]);
    return scales;
  }();
  const size_t count = rows_.count;
  auto* const sizes = Allocate<double>(count);
  if (IsBinary(column) && column.cell_type.kind == CellKind::kReal &&
      ValueSize(column.cell_type) == sizeof(double)) {
    for (size_t row = 0; row < count; ++row) {
      const Cell cell = RowAt(row)[column];
      sizes[row] = NAN;
      if (cell.size != 0) std::memcpy(&sizes[row], cell.data, sizeof(double));
    }
    return sizes;
  }
  if (IsReadAsText(column.type)) {
    for (size_t row = 0; row < count; ++row) {
      const std::string_view cell = RowAt(row)[column].View();
      sizes[row] =
          column.type == ColumnType::kText
              ? static_cast<double>(static_cast<int64_t>(raw::Prefix(cell.data(), cell.size()) / 2))
              : NAN;
    }
    return sizes;
  }
  const ShortNumber* const numbers = Numbers(column);
  const double*& known = std::ranges::find(parsed_, column.cell, &Parsed::cell)->sizes;
  if (known != nullptr) return known;
  known = sizes;
  for (size_t row = 0; row < count; ++row) {
    if (numbers[row].places != kNotShort) [[likely]] {
      sizes[row] = static_cast<double>(numbers[row].units) * kScales[numbers[row].places];
    } else {
      sizes[row] = NAN;
      if (!RowAt(row)[column].IsNull())
        Carefully(row, [&] { cells_.Read(column, RowAt(row)[column].View()); });
    }
  }
  return sizes;
}

std::string_view RowBatch::KeyAt(const Column& column, size_t row) {
  scratch_.Clear();
  cells_.AddSortKey(column, false, RowAt(row)[column], scratch_);
  return scratch_.View();
}

Pieces RowBatch::Operands(const Column& column) {
  const size_t count = rows_.count;
  const ShortNumber* const numbers = Numbers(column);
  auto* const pieces = Allocate<std::string_view>(count);
  char* out = Allocate<char>(count * kShortOperandSize);
  for (size_t row = 0; row < count; ++row, out += kShortOperandSize) {
    if (numbers[row].places != kNotShort) [[likely]] {
      pieces[row] = {out, PutShortOperand(out, numbers[row])};
    } else {
      pieces[row] = Carefully(row, [&] {
        AddOperand(ReadOperand(cells_, column, RowAt(row)[column].View()), scratch_);
      });
    }
  }
  return pieces;
}

Pieces RowBatch::Squares(const Column& column) {
  constexpr size_t kHalf = ShortNumber::kMostDigits / 2;
  const Pieces operands = Operands(column);
  auto* const pieces = Allocate<std::string_view>(rows_.count);
  char* out = Allocate<char>(rows_.count * kShortOperandSize);
  for (size_t row = 0; row < rows_.count; ++row, out += kShortOperandSize) {
    Operand operand;
    if (!operands[row].empty()) GetOperand(operands[row].data(), operand);
    const auto* number = std::get_if<ShortNumber>(&operand);
    if (number != nullptr && number->places <= kHalf &&
        std::abs(number->units) < kPowersOfTen[kHalf]) {
      pieces[row] = {out,
                     PutShortOperand(out, {number->units * number->units, 2 * number->places})};
    } else if (HasValue(operand)) {
      square_.Set(operand);
      square_.Multiply(operand);
      pieces[row] = Carefully(row, [&] { AddOperand(square_.AsOperand(), scratch_); });
    } else {
      pieces[row] = operands[row];
    }
  }
  return pieces;
}

// In a column that is mostly numbers, plain ones go by their value. 007 and anything else is text.
Pieces RowBatch::LooseKeys(const Column& column) {
  if (IsBinary(column) || column.type == ColumnType::kCategory) return Keys(KeyColumn{column});
  const Pieces texts = TextKeys({column});
  if (IsReadAsText(column.type)) return texts;
  const char mark = column.mark == DecimalMark::kComma ? ',' : '.';
  const std::string plain_bytes = std::string("0123456789eE+-") + mark;
  auto* const pieces = Allocate<std::string_view>(rows_.count);
  std::string digits;
  for (size_t row = 0; row < rows_.count; ++row) {
    const std::string_view value = Trim(RowAt(row)[column].View());
    pieces[row] =
        IsMissing(column, RowAt(row)[column]) ? std::string_view(&kEmptyCell, 1) : texts[row];
    if (column.type != ColumnType::kNumber || value.empty() || HasLeadingZero(value)) continue;
    if (ShortNumber number; ParseShortNumber(value, mark, number) && FitsKeyWord(number)) {
      char* const word = static_cast<char*>(memory_.allocate(sizeof(uint64_t) + raw::kPadding, 1));
      pieces[row] = {word, raw::PutOrdered<false, false>(word, KeyWord(number))};
    } else if (value.find_first_not_of(plain_bytes) == std::string_view::npos) {
      if (const std::optional<Number> longer = ParseNumber(value, mark, digits)) {
        char* const key = Allocate<char>(EncodedSize(*longer));
        pieces[row] = {key, EncodeNumber(key, *longer)};
      }
    }
  }
  return pieces;
}

Pieces RowBatch::BagEntries(const Measure& measure, bool with_cells) {
  const Pieces keys =
      measure.is_loose ? LooseKeys(measure.column) : Keys(KeyColumn{measure.column});
  auto* const pieces = Allocate<std::string_view>(rows_.count);
  for (size_t row = 0; row < rows_.count; ++row) {
    pieces[row] = keys[row].starts_with(kEmptyCell) ? std::string_view() : keys[row];
    if (!with_cells || pieces[row].empty()) continue;
    const Cell cell = RowAt(row)[measure.column];
    const auto key_size = static_cast<uint32_t>(keys[row].size());
    char* const entry = Allocate<char>(key_size + cell.size + 1 + sizeof key_size);
    char* const end = raw::Copy(raw::Copy(entry, keys[row]), cell.View());
    *end = static_cast<char>(cell.kind);
    std::memcpy(end + 1, &key_size, sizeof key_size);
    pieces[row] = {entry, end + 1 + sizeof key_size};
  }
  return pieces;
}

std::span<const uint16_t> RowBatch::SoundRows() {
  static constexpr auto kEveryRow = [] {
    std::array<uint16_t, raw::kBatchRecords> rows{};
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
  }();
  const std::span all = std::span(kEveryRow).first(rows_.count);
  if (failures_.empty()) return all;
  for (const auto& failure : failures_) {
    host_.MapEach({&TextAt(failure.first), 1},
                  [&](size_t /*row*/) { std::rethrow_exception(failure.second); });
  }
  const auto has_failed = [this](size_t row) { return failures_.contains(row); };
  return {sound_.begin(), std::ranges::remove_copy_if(all, sound_.begin(), has_failed).out};
}

size_t RowBatch::CellSizeBound() const {
  uint32_t all = 0;
#pragma GCC unroll 4
  for (const Cell& cell : std::span(rows_.cells, rows_.count * rows_.width)) all |= cell.size;
  return all;
}

}  // namespace faro::query
