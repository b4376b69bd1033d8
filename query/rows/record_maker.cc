#include "query/rows/record_maker.h"

namespace faro::query {

namespace {

// And whether that cell is all that a row for each group takes of its input, besides its measures.
bool IsGroupedByOneText(const RowPlan& plan) {
  if (plan.by.size() != 1 || plan.by[0].column.type != ColumnType::kText || plan.by[0].descending)
    return false;
  return plan.aggregates.empty() || std::ranges::all_of(plan.folders, [&](const Column& folder) {
           return folder.cell == plan.by[0].column.cell;
         });
}

}  // namespace

RecordMaker::RecordMaker(const RowPlan& plan, const std::vector<std::string>& cuts, raw::Host host)
    : plan_(plan),
      host_(host),
      groups_are_cells_(IsGroupedByOneText(plan)),
      partitioner_(cuts),
      batch_(host),
      accumulators_(MakeAccumulators(plan, host)),
      fixed_room_((2 + raw::kMaxVarintSize) * (plan.written.size() + plan.inputs.size() + 8)),
      start_(plan) {}

std::span<const uint16_t> RecordMaker::Read(const raw::Rows& rows) {
  batch_.Begin(rows);
  groups_ = groups_are_cells_ ? batch_.GroupBytes(plan_.by[0]) : batch_.Keys(plan_.by);
  batch_.SortBy(plan_.sort);
  for (const auto& accumulator : accumulators_) accumulator->Read(batch_);
  operands_.clear();
  for (const RowInput& input : plan_.inputs)
    operands_.push_back(input.is_operand ? batch_.Operands(input.column) : nullptr);
  if (plan_.clock) clocks_ = batch_.Operands(*plan_.clock);
  for (const Column& column : plan_.checked) batch_.Sizes(column);
  return batch_.SoundRows();
}

std::span<const std::string_view> RecordMaker::GroupsOf(std::span<const uint16_t> rows) {
  if (rows.empty() || rows.back() == rows.size() - 1) return {groups_, rows.size()};
  some_groups_.clear();
  for (const size_t row : rows) some_groups_.push_back(groups_[row]);
  return some_groups_;
}

std::string_view RecordMaker::GroupKey(std::string_view group) {
  if (!groups_are_cells_) return group;
  char* const key = text_.Room(2 * group.size() + 4);
  return {key, PutTextKey(key, RowBatch::CellOfGroup(plan_.by[0], group))};
}

[[gnu::noinline]] std::string_view RecordMaker::StatesOf(size_t row) {
  bytes_.Clear();
  for (const auto& accumulator : accumulators_) {
    text_.Clear();
    accumulator->SaveRow(row, text_);
    bytes_.AddPlain(text_.View());
  }
  return bytes_.View();
}

// It goes on to the size of the group's key and the clock, which open the value.
[[gnu::always_inline]] inline char* RecordMaker::PutKey(char* out, size_t row,
                                                        uint32_t& key_size) const {
  char* const group_end =
      groups_are_cells_
          ? PutTextKey(out, CellOfKey(plan_.by[0], batch_.RowAt(row)[plan_.by[0].column]))
          : AddPiece(out, groups_[row]);
  char* end = AddPiece(group_end, SortKeys()[row]);
  if (!plan_.key_end.empty()) *end++ = plan_.key_end[0];
  key_size = static_cast<uint32_t>(end - out);
  end = raw::PutVarint(end, static_cast<uint32_t>(group_end - out));
  return clocks_ != nullptr ? AddPiece(end, clocks_[row]) : end;
}

inline size_t RecordMaker::RoomForKey(size_t row) const {
  return fixed_room_ + 2 * groups_[row].size() + SortKeys()[row].size() +
         (clocks_ != nullptr ? clocks_[row].size() : 0);
}

[[gnu::flatten]] raw::Record RecordMaker::Make(size_t row, raw::Batcher& batcher) {
  if (!plan_.aggregates.empty()) return MakeSummary(row, batcher);
  const Row cells = batch_.RowAt(row);
  const std::string_view folder = plan_.folders.empty() ? "" : start_.EncodeFolder(cells);
  const std::string_view states = accumulators_.empty() ? "" : StatesOf(row);
  size_t room = RoomForKey(row) + states.size() + folder.size();
  for (size_t i = 0; i < operands_.size(); ++i)
    room += operands_[i] != nullptr ? operands_[i][row].size() : cells[plan_.inputs[i].column].size;
  for (const uint32_t cell : plan_.written) room += cells[cell].size;

  char* const record = batcher.Room(room);
  uint32_t key_size = 0;
  char* out = PutKey(record, row, key_size);
  for (size_t i = 0; i < operands_.size(); ++i)
    out = operands_[i] != nullptr ? AddPiece(out, operands_[i][row])
                                  : raw::PutCell(out, cells[plan_.inputs[i].column]);
  if (!states.empty()) out = raw::Copy(out, states);
  out = raw::Copy(out, folder);
  if (plan_.passing) {
    const raw::Record& text = batch_.TextAt(row);
    out = PutPlace(out, text.data != nullptr ? host_.PlaceOf(text) : InputPlace{kNoFile});
  }
  for (const uint32_t cell : plan_.written) out = raw::PutCell(out, cells[cell]);
  return {record, key_size, static_cast<uint32_t>(out - record) - key_size};
}

[[gnu::noinline]] raw::Record RecordMaker::MakeSummary(size_t row, raw::Batcher& batcher) {
  const Row cells = batch_.RowAt(row);
  bytes_.Clear();
  uint32_t key_size = 0;
  bytes_.Extend(PutKey(bytes_.Room(RoomForKey(row)), row, key_size));
  bytes_.AddPlain(std::tuple(start_.Encode(cells), uint64_t{1}));
  for (const auto& accumulator : accumulators_) accumulator->SaveRow(row, bytes_);
  char* const record = batcher.Room(bytes_.Size());
  raw::Copy(record, bytes_.View());
  return {record, key_size, static_cast<uint32_t>(bytes_.Size()) - key_size};
}

}  // namespace faro::query
