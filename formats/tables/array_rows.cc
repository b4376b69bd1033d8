#include "formats/tables/array_rows.h"

#include <numeric>

namespace faro {

ArrayRows::ArrayRows(const std::vector<Layout::Field>& fields, const RowRange& range)
    : fields_(fields),
      end_(range.end),
      dictionaries_(fields.size()),
      codes_(fields.size()),
      texts_(RowsPerBatch(fields.size())),
      cells_(texts_.size() * fields.size()) {
  for (const RowTest& test : range.tests) tests_.push_back({test});
  for (size_t row = 0; row < texts_.size(); ++row) texts_[row] = {&addresses_.at(row), 0, 0};
}

void ArrayRows::TakeDictionaries() {
  static uint64_t dictionaries_met = 0;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Array& array = block_.arrays[i];
    if (array.new_dictionary_size == 0) continue;
    std::vector<Cell>& values = dictionaries_[i];
    values.resize(array.new_dictionary_size);
    codes_[i] = {nullptr, values.size(), ++dictionaries_met};
    array.values->Read({}, fields_[i].form, {0, values.size(), values.data(), 1, memory_});
    for (auto& [test, by_code] : tests_) {
      if (test.source != i) continue;
      by_code.assign(values.size(), 1);
      for (size_t first = 0; first < values.size(); first += raw::kBatchRecords) {
        test.rule_out(
            &values[first],
            std::span(by_code).subspan(first, std::min(raw::kBatchRecords, values.size() - first)));
      }
    }
  }
}

void ArrayRows::Fill(size_t field, Cell* cells, size_t stride) {
  const Array& array = block_.arrays[field];
  const ArrayReader::Target target{
      block_.begin, chosen_count_, cells,
      stride,       memory_,       chosen_count_ != count_ ? chosen_.data() : nullptr};
  if (array.values == nullptr) {
    target.Fill([null = Cell(addresses_.data(), 0)](size_t /*row*/) { return null; });
  } else if (array.codes != nullptr) {
    target.Fill([values = dictionaries_[field].data(), codes = array.codes](size_t row) {
      return values[codes[row]];
    });
  } else {
    array.values->Read(fields_[field].path, fields_[field].form, target);
  }
}

// Keeps those of the chosen rows that may pass.
void ArrayRows::Choose(const Test& test) {
  const auto keep_if = [this, chosen = chosen_.data(), count = chosen_count_](auto passes) {
    size_t kept = 0;
    for (size_t i = 0; i < count; ++i) {
      const uint16_t row = chosen[kept] = chosen[i];
      kept += passes(i, row);
    }
    chosen_count_ = kept;
  };
  if (const uint32_t* const codes = block_.arrays[test.test.source].codes) {
    keep_if([by_code = test.by_code.data(), own = codes + block_.begin](size_t /*i*/, size_t row) {
      return by_code[own[row]];
    });
    return;
  }
  std::array<uint8_t, raw::kBatchRecords> flags;
  std::fill_n(flags.begin(), chosen_count_, 1);
  Fill(test.test.source, cells_.data(), 1);
  test.test.rule_out(cells_.data(), std::span(flags).first(chosen_count_));
  keep_if([&](size_t i, size_t /*row*/) { return flags[i]; });
}

SourceBatch ArrayRows::Next() {
  for (block_.begin += std::exchange(count_, 0); block_.begin == block_.end; TakeDictionaries()) {
    if (!Fetch(block_)) return {};
  }
  count_ = std::min(texts_.size(), block_.end - block_.begin);
  if (IsInBlock(end_)) count_ = std::min(count_, end_ - std::min(end_, Position().buffer_offset));
  memory_.release();
  chosen_count_ = count_;
  if (!tests_.empty()) {
    std::iota(chosen_.begin(), chosen_.end(), 0);
    for (const Test& test : tests_) Choose(test);
    for (size_t i = 0; i < chosen_count_; ++i) texts_[i].data = &addresses_[chosen_[i]];
  }
  const size_t width = fields_.size();
  for (size_t i = 0; i < width; ++i) {
    Fill(i, &cells_[i], width);
    const uint32_t* const codes = block_.arrays[i].codes;
    codes_[i].of_rows =
        codes != nullptr && chosen_count_ == count_ ? codes + block_.begin : nullptr;
  }
  return {.rows = {texts_.data(), cells_.data(), chosen_count_, width, codes_.data()},
          .filtered = count_ - chosen_count_};
}

ReadPosition ArrayRows::Position() const {
  const uint64_t offset = OffsetOfBlock(block_.offset) + block_.first_row + block_.begin;
  return {addresses_.data(), offset, offset + count_, block_.offset};
}

}  // namespace faro
