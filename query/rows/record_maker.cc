#include "query/rows/record_maker.h"

namespace faro::query {

using enum Part::Kind;

namespace {

// And whether that cell is all that a row for each group takes of its input, besides its parts.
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
      fixed_room_((2 + raw::kMaxVarintSize) * (plan.written.size() + 2 * plan.parts.size() + 8)),
      start_(plan) {}

std::span<const uint16_t> RecordMaker::Read(const raw::Rows& rows) {
  batch_.Begin(rows);
  groups_ = groups_are_cells_ ? batch_.GroupBytes(plan_.by[0]) : batch_.Keys(plan_.by);
  sort_keys_ = batch_.Keys(plan_.sort);
  inputs_.clear();
  sizes_.clear();
  for (const Part& part : plan_.parts) {
    inputs_.push_back(part.kind == kSum       ? batch_.Operands(part.column)
                      : part.kind == kSquares ? batch_.Squares(part.column)
                      : part.FillsBag()       ? batch_.BagEntries(part)
                                              : nullptr);
    const auto twin = static_cast<size_t>(
        std::ranges::find_if(plan_.parts,
                             [&](const Part& other) {
                               return other.Compares() && other.column.cell == part.column.cell;
                             }) -
        plan_.parts.begin());
    sizes_.push_back(!part.Compares()       ? nullptr
                     : twin < sizes_.size() ? sizes_[twin]
                                            : batch_.Sizes(part.column));
  }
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

// Tasks are numbered in input order.
void RecordMaker::AddOrder(std::string_view sort_key, ByteBuilder& order) {
  order.Add(sort_key);
  order.AddOrdered(std::tuple(host_.TaskNumber(), ++ordered_));
}

// It goes on to the size of the group's key and the clock, which open the value.
[[gnu::always_inline]] inline char* RecordMaker::PutKey(char* out, size_t row,
                                                        uint32_t& key_size) const {
  char* const group_end =
      groups_are_cells_
          ? PutTextKey(out, CellOfKey(plan_.by[0], batch_.RowAt(row)[plan_.by[0].column]))
          : AddPiece(out, groups_[row]);
  char* end = AddPiece(group_end, sort_keys_[row]);
  if (!plan_.key_end.empty()) *end++ = plan_.key_end[0];
  key_size = static_cast<uint32_t>(end - out);
  end = raw::PutVarint(end, static_cast<uint32_t>(group_end - out));
  return clocks_ != nullptr ? AddPiece(end, clocks_[row]) : end;
}

inline size_t RecordMaker::RoomForKey(size_t row) const {
  return fixed_room_ + 2 * groups_[row].size() + sort_keys_[row].size() +
         (clocks_ != nullptr ? clocks_[row].size() : 0);
}

[[gnu::flatten]] raw::Record RecordMaker::Make(size_t row, raw::Batcher& batcher) {
  if (!plan_.aggregates.empty()) return MakeSummary(row, batcher);
  const Row cells = batch_.RowAt(row);
  const std::string_view folder = plan_.folders.empty() ? "" : start_.EncodeFolder(cells);
  size_t room = RoomForKey(row) + folder.size();
  for (size_t i = 0; i < inputs_.size(); ++i) {
    room += inputs_[i] != nullptr ? inputs_[i][row].size() : cells[plan_.parts[i].column].size;
    if (sizes_[i] != nullptr) room += KeyOf(i, row).size();
  }
  for (const uint32_t cell : plan_.written) room += cells[cell].size;

  char* const record = batcher.Room(room);
  uint32_t key_size = 0;
  char* out = PutKey(record, row, key_size);
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (inputs_[i] != nullptr) {
      out = AddPiece(out, inputs_[i][row]);
      continue;
    }
    out = raw::PutCell(out, cells[plan_.parts[i].column]);
    if (sizes_[i] == nullptr) continue;
    const std::string_view key = KeyOf(i, row);
    out = AddPiece(raw::PutVarint(out, static_cast<uint32_t>(key.size())), key);
  }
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
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const Part& part = plan_.parts[i];
    if (part.FillsBag()) {
      text_.Clear();
      if (!inputs_[i][row].empty()) text_.AddPlain(inputs_[i][row]);
      bytes_.AddPlain(text_.View());
      continue;
    }
    if (part.Sums()) {
      Operand number;
      GetOperand(inputs_[i][row].data(), number);
      AddSumPart(number, HasValue(number) ? 1 : 0, bytes_);
      continue;
    }
    Cell cell = part.kind == kCollect ? batch_.ListElement(part, row) : cells[part.column];
    text_.Clear();
    if (part.kind == kLast) AddOrder(sort_keys_[row], text_);
    const std::string_view key = part.Compares() ? KeyOf(i, row) : "";
    if (key.starts_with(kEmptyCell)) cell = {cell.data, 0};
    if (part.Compares() && !cell.IsNull()) {
      text_.Add(key);
      text_.Add(cell.View());  // Chooses between 7 and 7.0 the same way however rows are combined.
    }
    AddCellPart(text_.View(), cell, bytes_);
    text_.Clear();
  }
  char* const record = batcher.Room(bytes_.Size());
  raw::Copy(record, bytes_.View());
  return {record, key_size, static_cast<uint32_t>(bytes_.Size()) - key_size};
}

}  // namespace faro::query
