// What the accumulators "min", "max", "first" and "last" share: each keeps one row's cell.
#pragma once

#include "query/aggregates/kept_row.h"

namespace faro::query {

// A state is the bytes by which its row is judged, and the cell.
class Pick : public Accumulator {
 public:
  explicit Pick(const AccumulatorContext& context) : column_(context.measure.column) {}

  void Read(RowBatch& batch) override { batch_ = &batch; }
  bool KeepsRow() const override { return true; }
  size_t CountFitting(RowNumbers rows, bool may_be_long) override {
    if (!may_be_long) return rows.size();
    return CountUntil(rows, [this](size_t row) { return CellAt(row).size > kLongestInTable; });
  }

  const char* Merge(const char* state) override {
    std::string_view key;
    const Cell cell = ReadState(state, key);
    if (Prefers(key)) {
      key_ = key;
      cell_.Set(cell);
    }
    is_empty_ = false;
    return state;
  }
  void SaveMerged(ByteBuilder& state) override { AddState(key_, cell_.Get(), state); }
  void Clear() override {
    key_.clear();
    cell_.Clear();
    is_empty_ = true;
  }

  virtual Cell Picked() { return cell_.Get(); }

 protected:
  // Whether a later state with this key replaces the one that it has.
  virtual bool Prefers(std::string_view key) const = 0;

  static void AddState(std::string_view key, Cell cell, ByteBuilder& state) {
    state.AddPlain(key);
    state.AddCell(cell);
  }
  static Cell ReadState(const char*& state, std::string_view& key) {
    state = raw::GetPlain(state, key);
    return raw::GetCell(state);
  }

  RowBatch& Batch() const { return *batch_; }
  const Column& OwnColumn() const { return column_; }
  Cell CellAt(size_t row) const { return batch_->RowAt(row)[column_]; }
  const std::string& Key() const { return key_; }
  bool IsEmpty() const { return is_empty_; }

 private:
  const Column& column_;
  RowBatch* batch_ = nullptr;
  std::string key_;
  KeptCell cell_;
  bool is_empty_ = true;
};

}  // namespace faro::query
