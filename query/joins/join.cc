#include "query/joins/join.h"

namespace faro::query {
namespace {

std::string_view TakeCells(std::string_view& cells, uint32_t count) {
  const char* at = cells.data();
  for (; count > 0; --count) raw::GetCell(at);
  const auto size = static_cast<size_t>(at - cells.data());
  return std::exchange(cells, cells.substr(size)).substr(0, size);
}

}  // namespace

Joiner::Joiner(const RowPlan& plan, const Join& join, raw::Host host, raw::Writer& out)
    : plan_(plan),
      join_(join),
      host_(host),
      out_(out),
      row_(plan),
      matches_(host.ScratchFolder(), host.MaxRecordSize()) {
  if (!join.within.empty()) within_.emplace(join.within);
  for (size_t i = 0; i < join.runs.size(); ++i) last_runs_.at(join.runs[i].is_joined ? 1 : 0) = i;
  const ByteBuilder nothing;
  for (size_t i = 0; i < join.joined.written.size(); ++i) no_match_.AddCell(nothing.View());
}

void Joiner::Add(const raw::Record& record, uint64_t /*number*/) {
  row_.Read(plan_, record);
  if (row_.sort_key.back() == kJoinedSide) {
    if (join_.is_as_of) matches_.Clear();
    if (within_) latest_time_.Set(row_.clock);
    matches_.PushBack(row_.start);
  } else if (HasMatch()) {
    matches_.ForEach([this](std::string_view joined) { Write(joined); });
  } else {
    ++unmatched_;
    if (!join_.is_inner) Write(no_match_.View());
  }
}

// Rows with no time come last, on both sides.
bool Joiner::HasMatch() {
  if (matches_.Empty() || (join_.is_as_of && row_.sort_key[0] == kEmptyCell)) return false;
  return !within_ || !within_->LiesBetween(row_.clock, latest_time_.Get());
}

void Joiner::Write(std::string_view joined) {
  std::array sides{row_.start, joined};
  for (size_t i = 0; i < join_.runs.size(); ++i) {
    const size_t side = join_.runs[i].is_joined ? 1 : 0;
    if (i != 0) out_.NextCell();
    out_.AddCells(i == last_runs_[side] ? sides[side]
                                        : TakeCells(sides[side], join_.runs[i].cells));
  }
  out_.EndRow();
}

}  // namespace faro::query
