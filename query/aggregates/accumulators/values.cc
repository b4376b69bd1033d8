#include "query/aggregates/accumulators/values.h"

namespace faro::query {
namespace {

constexpr size_t kLargestStates = size_t{64} << 10;

const bool kHasValues = Register(AccumulatorKind{.name = "values",
                                                 .make = MakeAccumulator<Values, false>,
                                                 .keeps_all_values = true,
                                                 .ignores_order = true});
const bool kHasCells = Register(AccumulatorKind{.name = "cells",
                                                .make = MakeAccumulator<Values, true>,
                                                .keeps_all_values = true,
                                                .ignores_order = true});

}  // namespace

Values::Values(const AccumulatorContext& context, bool with_cells)
    : measure_(context.measure),
      with_cells_(with_cells),
      host_(context.host),
      memory_(ShareOfMemory(context)),
      largest_state_(kLargestStates * memory_ / context.host.MaxRecordSize()) {}

void Values::Read(RowBatch& batch) { entries_ = batch.BagEntries(measure_, with_cells_); }

void Values::SaveRow(size_t row, ByteBuilder& state) {
  entry_.Clear();
  if (!entries_[row].empty()) entry_.AddPlain(entries_[row]);
  state.AddPlain(entry_.View());
}

size_t Values::CountFitting(RowNumbers rows, bool /*may_be_long*/) {
  return CountUntil(rows, [&, size = size_t{0}](size_t row) mutable {
    size += entries_[row].size();
    return entries_[row].size() > kLongestInTable || size > largest_state_;
  });
}

[[gnu::flatten]] void Values::Update(const GroupedRows& rows) {
  const raw::GroupTable& table = Table();
  for (char* const state : rows.states) {
    const Slot& slot = SlotIn<Slot>(state);
    __builtin_prefetch(table.At(slot.chunk) + slot.used + sizeof(uint64_t), 1);
  }
  for (size_t i = 0; i < rows.rows.size(); ++i) {
    const std::string_view entry = entries_[rows.rows[i]];
    if (entry.empty()) continue;
    Slot& slot = SlotIn<Slot>(rows.states[i]);
    if (const size_t room = entry.size() + 2; slot.used + room > slot.capacity) [[unlikely]] {
      AddChunk(slot, room);
      if (slot.earlier_size > largest_state_) rows.overfull.push_back(i);
    }
    char* const chunk = table.At(slot.chunk);
    char* end = raw::PutVarint(chunk + slot.used, static_cast<uint32_t>(entry.size()));
    if (entry.size() == sizeof(uint64_t)) {
      std::memcpy(std::exchange(end, end + sizeof(uint64_t)), entry.data(), sizeof(uint64_t));
    } else {
      end = raw::Copy(end, entry);
    }
    slot.used = static_cast<uint32_t>(end - chunk);
  }
}

[[gnu::noinline]] void Values::AddChunk(Slot& slot, size_t least) {
  const uint32_t size = slot.Size();
  const auto capacity =
      static_cast<uint32_t>(sizeof slot + std::max(least, std::clamp<size_t>(size, 32, 1024)));
  const uint32_t chunk = Table().Allocate(capacity);
  std::memcpy(Table().At(chunk), &slot, sizeof slot);
  slot = {chunk, sizeof slot, capacity, size};
}

void Values::Save(char* state, ByteBuilder& saved) {
  Slot slot = SlotIn<Slot>(state);
  const uint32_t size = slot.Size();
  char* out = raw::PutVarint(saved.Room(raw::kMaxVarintSize + size), size);
  for (; slot.chunk != 0; std::memcpy(&slot, Table().At(slot.chunk), sizeof slot))
    out = raw::Copy(out, {Table().At(slot.chunk) + sizeof slot, slot.used - sizeof slot});
  saved.Extend(out);
}

const char* Values::Merge(const char* state) {
  std::string_view entries;
  state = raw::GetPlain(state, entries);
  Bag().AddAll(entries);
  return state;
}

ValueBag& Values::Bag() { return bag_ ? *bag_ : bag_.emplace(host_, memory_); }

}  // namespace faro::query
