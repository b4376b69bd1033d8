#include "query/functions/row_packets.h"

#include "common/errors/stated_limits.h"
#include "formats/columns/type_json.h"

namespace faro::query {

namespace {

// The inverse of PutTextKey.
void ReadTextKey(const char* at, ByteBuilder& text) {
  text.Clear();
  if (*at == kEmptyCell) return;
  for (++at; *at != '\0'; ++at) text.Add(*at == '\1' ? static_cast<char>(*++at - 1) : *at);
}

}  // namespace

// Rows are objects, and few of them stay in the cache. Vectorised code wants more at a time.
RowPackets::RowPackets(const Apply& option, const Passing& passing, raw::Host host, Send send)
    : send_(std::move(send)),
      most_rows_(option.takes_columns ? 65'536 : 4096),
      most_bytes_(option.takes_columns ? 4 * kMiB : 256 * kKiB) {
  const std::vector<uint32_t> width = {passing.row_width};
  std::vector<std::string> types;
  columns_.reserve(passing.columns.size());
  for (const Passed& passed : passing.columns) {
    columns_.emplace_back(passed, option.takes_columns, host);
    if (passed.opens_key) in_key_ = &columns_.back();
    CellType type = columns_.back().Type();
    type.name = passed.column.name;
    types.push_back(TypeAsJson(type));
  }
  batches::Buffers buffers = {"columns", batches::BytesOf(width), batches::BytesOf(passing.keys)};
  buffers.insert(buffers.end(), types.begin(), types.end());
  SendPacket(buffers, 0);
}

void RowPackets::Add(const raw::Record& record) {
  if (places_.size() - rows_before_group_ == most_rows_ ||
      bytes_ - bytes_before_group_ >= most_bytes_)
    Flush(true);
  const char* at = PayloadOf(record);
  const size_t row = places_.size();
  places_.push_back(GetPlace(at));
  bytes_ += record.Size();
  if (in_key_ != nullptr && row == rows_before_group_) ReadTextKey(record.data, key_cell_);
  try {
    for (ValueColumn& column : columns_)
      column.Add(&column == in_key_ ? Cell::Of(key_cell_.View()) : raw::GetCell(at));
  } catch (Error& error) {
    if (places_.back().file != kNoFile) error.place = places_.back();
    throw;
  }
}

void RowPackets::EndGroup() {
  if (was_continued_ || 2 * places_.size() >= most_rows_ || 2 * bytes_ >= most_bytes_) {
    Flush(false);
    return;
  }
  ends_.push_back(static_cast<uint32_t>(places_.size()));
  rows_before_group_ = places_.size();
  bytes_before_group_ = bytes_;
}

void RowPackets::Finish() {
  if (!ends_.empty()) {
    ends_.pop_back();
    Flush(false);
  }
  SendPacket({"end"}, 0);
}

// It ends the piece that the last row is in.
void RowPackets::Flush(bool is_continued) {
  const size_t rows = places_.size();
  ends_.push_back(static_cast<uint32_t>(rows));
  batches::Buffers buffers = {is_continued ? "part" : "rows", batches::BytesOf(ends_),
                              batches::BytesOf(places_)};
  for (ValueColumn& column : columns_) column.AddBuffersTo(buffers);
  SendPacket(buffers, rows);
  std::ranges::for_each(columns_, &ValueColumn::Clear);
  ends_.clear();
  places_.clear();
  bytes_ = bytes_before_group_ = rows_before_group_ = 0;
  was_continued_ = is_continued;
}

void RowPackets::SendPacket(const batches::Buffers& buffers, size_t rows) {
  packet_.Clear();
  batches::AddPacket(buffers, packet_);
  send_(packet_.View(), rows);
}

}  // namespace faro::query
