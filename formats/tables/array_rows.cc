#include "formats/tables/array_rows.h"

namespace faro {

ArrayRows::ArrayRows(const std::vector<Layout::Field>& fields, uint64_t end)
    : fields_(fields),
      end_(end),
      texts_(RowsPerBatch(fields.size())),
      cells_(texts_.size() * fields.size()) {
  for (size_t row = 0; row < texts_.size(); ++row) texts_[row] = {&addresses_.at(row), 0, 0};
}

SourceBatch ArrayRows::Next() {
  for (block_.begin += std::exchange(count_, 0); block_.begin == block_.end;) {
    if (!Fetch(block_)) return {};
  }
  count_ = std::min(texts_.size(), block_.end - block_.begin);
  if (IsInBlock(end_)) count_ = std::min(count_, end_ - std::min(end_, Position().buffer_offset));
  memory_.release();
  const size_t width = fields_.size();
  for (size_t i = 0; i < width; ++i) {
    if (const ArrayReader* const array = block_.arrays[i]) {
      array->Read(fields_[i].path, fields_[i].form,
                  {block_.begin, count_, &cells_[i], width, memory_});
    } else {
      for (size_t row = 0; row < count_; ++row) cells_[row * width + i] = {addresses_.data(), 0};
    }
  }
  return {{texts_.data(), cells_.data(), count_, width}};
}

ReadPosition ArrayRows::Position() const {
  const uint64_t offset = OffsetOfBlock(block_.offset) + block_.first_row + block_.begin;
  return {addresses_.data(), offset, offset + count_, block_.offset};
}

}  // namespace faro
