#include "query/windows/gap_filler.h"

#include <fmt/format.h>

#include "common/errors/error.h"
#include "query/windows/gap.h"

namespace faro::query {

void GapFiller::Add(const raw::Record& record, uint64_t /*number*/) {
  row_.Read(plan_, record);
  if (HasValue(row_.clock)) {
    const int64_t time = WholeSecondsOf(row_.clock);
    if (next_) FillUpTo(time);
    next_ = buckets_.Around(time).end;
  }
  out_.AddCells(row_.start);
  out_.EndRow();
}

void GapFiller::FillUpTo(int64_t time) {
  // One stray date of 1970 would otherwise fill the disk.
  constexpr int64_t kMostInGap = 10'000'000;
  const int64_t width = gaps_.period.Seconds() + gaps_.period.Months() * 28 * kSecondsInDay;
  if ((time - *next_) / width > kMostInGap) {
    const std::string first(buckets_.Of(*next_));
    throw FatalError(fmt::format("--fill-gaps would add over the limit of {} from {} to {}",
                                 Plural(kMostInGap, "row"), first, buckets_.Of(time)),
                     "leave out stray times with --where, or use wider buckets");
  }
  for (int64_t at = *next_; at < time; at = buckets_.Around(at).end, host_.Beat()) {
    const char* cells = row_.start.data();
    for (const GapFilling::Filling& filling : gaps_.cells) {
      if (&filling != gaps_.cells.data()) out_.NextCell();
      const Cell own = raw::GetCell(cells);
      if (filling == GapFilling::Filling::kKey) out_.AddCell(own);
      if (filling == GapFilling::Filling::kBucket) out_.Add(buckets_.Of(at));
      if (filling == GapFilling::Filling::kZero) out_.Add("0");
    }
    out_.EndRow();
  }
}

}  // namespace faro::query
