#include "query/aggregates/hash_aggregator.h"

namespace faro::query {
namespace {

size_t SizeOfSlots(const RecordMaker& maker) {
  size_t size = 0;
  for (const auto& accumulator : maker.Accumulators()) size += accumulator->SlotSize();
  return size;
}

}  // namespace

HashAggregator::HashAggregator(const RowPlan& plan, RecordMaker& maker, raw::Host host,
                               raw::RecordSink& out)
    : plan_(plan),
      maker_(maker),
      state_size_(sizeof(Head) + SizeOfSlots(maker)),
      most_room_((plan.measures.size() + 1) * 2 * (kLongestInTable + 8)),
      table_(host, out, state_size_),
      start_(plan) {
  table_.HasPlaceAt(offsetof(Head, first) + offsetof(KeptRow, place));
  for (size_t offset = sizeof(Head); const auto& accumulator : maker.Accumulators()) {
    accumulator->UseTable(table_, static_cast<uint32_t>(offset));
    if (accumulator->KeepsRow()) table_.HasPlaceAt(offset + offsetof(KeptRow, place));
    offset += accumulator->SlotSize();
  }
}

// How many of the rows, from the front, the table can hold.
size_t HashAggregator::CountFitting(RowNumbers rows) {
  rows = rows.first(std::min<size_t>(rows.size(), room_for_rows_));
  const auto stop_at_long = [&](auto bytes_of) {
    rows = {rows.begin(), std::ranges::find_if(rows, [&](size_t row) {
              return bytes_of(row).size() > kLongestInTable;
            })};
  };
  if (has_long_cells_ || plan_.sort.size() > 1)
    stop_at_long([keys = maker_.SortKeys()](size_t row) { return keys[row]; });
  if (!maker_.GroupsAreCells() &&
      (has_long_cells_ || !plan_.folders.empty() || plan_.written.size() > 8))
    stop_at_long([this](size_t row) { return start_.Encode(maker_.Batch().RowAt(row)); });
  for (const auto& accumulator : maker_.Accumulators())
    rows = rows.first(accumulator->CountFitting(rows, has_long_cells_));
  return rows.size();
}

size_t HashAggregator::Add(RowNumbers rows, States states) {
  size_t done = 0;
  while (done < rows.size() && table_.Room() >= most_room_) {
    // After a row that does not fit, more are likely, so the look ahead is short.
    const size_t most =
        std::min({rows.size() - done, table_.Room() / most_room_, done == 0 ? rows.size() : 16});
    const size_t count = CountFitting(rows.subspan(done, most));
    const RowNumbers some = rows.subspan(done, count);
    const States theirs = states.subspan(done, count);
    const GroupedRows grouped{some, theirs, CountAndFindFirsts(some, theirs), overfull_};
    for (const auto& accumulator : maker_.Accumulators()) accumulator->Update(grouped);
    for (const size_t i : overfull_) Restart(some[i], theirs[i]);
    overfull_.clear();
    room_for_rows_ -= static_cast<uint32_t>(count);
    done += count;
    if (count == most) continue;
    Restart(rows[done], states[done]);
    const raw::Record record = maker_.Make(rows[done++], table_.Output());
    table_.Add(record, maker_.PartitionOf(GroupOf()(record)));
  }
  return done;
}

void HashAggregator::Restart(size_t row, char* state) {
  Empty(maker_.Groups()[row], state);
  std::memset(state, 0, state_size_);
}

[[gnu::flatten]] RowNumbers HashAggregator::CountAndFindFirsts(RowNumbers rows, States states) {
  constexpr size_t kIsNew = raw::kBatchRecords;  // A bit above the place of a row.
  const Pieces keys = maker_.SortKeys();
  uint16_t* const candidates = firsts_.data();
  size_t count = 0;
  if (plan_.sort.empty()) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (HeadOf(states[i]).rows++ == 0) [[unlikely]] {
        candidates[count++] = static_cast<uint16_t>(i | kIsNew);
      }
    }
  } else {
    for (size_t i = 0; i < rows.size(); ++i) {
      Head& head = HeadOf(states[i]);
      candidates[count] = static_cast<uint16_t>(i | (head.rows++ == 0 ? kIsNew : 0));
      // Until a new group has its first row, all its others are candidates too.
      count += static_cast<size_t>(raw::Prefix(keys[rows[i]].data(), keys[rows[i]].size()) <=
                                   head.first.lead) |
               static_cast<size_t>(head.first.key_size == 0);
    }
  }
  size_t firsts = 0;
  for (const uint16_t candidate : std::span(candidates, count)) {
    const size_t i = candidate & ~kIsNew;
    KeptRow& first = HeadOf(states[i]).first;
    if ((candidate & kIsNew) == 0 && first.Compare(keys[rows[i]], table_) >= 0) continue;
    const std::string_view start =
        maker_.GroupsAreCells() ? "" : start_.Encode(maker_.Batch().RowAt(rows[i]));
    first.Keep(keys[rows[i]], Cell::Of(start), table_);
    firsts_[firsts++] = static_cast<uint16_t>(i);
  }
  return {firsts_.data(), firsts};
}

void HashAggregator::Empty(std::string_view group, char* state) {
  const Head& head = HeadOf(state);
  if (head.rows == 0) return;
  const std::string_view group_key = maker_.GroupKey(group);
  summary_.Clear();
  summary_.Add(group_key);
  head.first.AddKeyTo(summary_, table_);
  const size_t key_size = summary_.Size();
  AddGroupSize(group_key.size(), summary_);
  std::string_view start = head.first.CellIn(table_).View();
  if (maker_.GroupsAreCells()) {
    // That cell is all that the start of a row takes.
    key_row_.resize(plan_.by[0].column.cell + 1);
    key_row_.back() = RowBatch::CellOfGroup(plan_.by[0], group);
    start = start_.Encode({key_row_.data()});
  }
  summary_.AddPlain(std::tuple(start, head.rows));
  for (const auto& accumulator : maker_.Accumulators()) accumulator->Save(state, summary_);
  char* const record = table_.Output().Room(summary_.Size());
  raw::Copy(record, summary_.View());
  table_.Add(
      {record, static_cast<uint32_t>(key_size), static_cast<uint32_t>(summary_.Size() - key_size)},
      maker_.PartitionOf(group_key));
}

size_t HashAggregator::Fold(RowNumbers rows) {
  if (!table_.InUse()) return 0;
  // A key is at most 12 times its cell, and 16 bytes.
  has_long_cells_ = maker_.Batch().CellSizeBound() > kLongestInTable / 16;
  return table_.Collect(
      maker_.GroupsOf(rows),
      [&](size_t first, States states) { return Add(rows.subspan(first, states.size()), states); },
      [this](std::string_view group, char* state) { Empty(group, state); }, maker_.CodesOf(rows));
}

void HashAggregator::Finish() {
  table_.Finish([this](std::string_view group, char* state) { Empty(group, state); });
}

}  // namespace faro::query
