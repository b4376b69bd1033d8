#include "formats/json/json_rows.h"

#include <fmt/format.h>

#include "formats/columns/json_tokens.h"

namespace faro::json {

JsonRows::JsonRows(const FileRange& range, const std::vector<Layout::Field>& fields,
                   uint64_t memory, ObjectParser::Visit on_member)
    : lines_(range, memory),
      width_(fields.size()),
      memory_(memory),
      on_member_(std::move(on_member)),
      cutter_(fields),
      texts_(RowsPerBatch(width_)),
      cells_(texts_.size() * width_) {}

bool JsonRows::Fill() {
  unread_ = lines_.Next().Texts();
  if (unread_.empty()) return false;
  const std::string_view all(unread_.front().data, unread_.back().data + unread_.back().key_size);
  may_be_quick_ = all.size() <= MaxLineSize(memory_) && IsUtf8(all);
  return true;
}

bool JsonRows::CutWithCare(std::string_view line, raw::Cell* cells) {
  if (line.find_first_not_of(kSpacing) == std::string_view::npos) return false;
  if (line.size() > MaxLineSize(memory_)) {
    throw FatalError(
        fmt::format("a line of {} is over the limit for JSON of {}, a sixteenth of --memory",
                    Plural(line.size(), "byte"), FormatSize(MaxLineSize(memory_))),
        "raise --memory");
  }
  cutter_.Cut(line, cells, on_member_);
  return true;
}

SourceBatch JsonRows::Next() {
  SourceBatch batch{{texts_.data(), cells_.data(), 0, width_}};
  cutter_.Release();
  size_t count = 0;
  while (count < texts_.size() && !batch.then && (!unread_.empty() || (count == 0 && Fill()))) {
    raw::Record line = unread_.front();
    unread_ = unread_.subspan(1);
    // Files that were joined with cat may each have brought a byte order mark.
    if (line.KeyBytes().starts_with(kUtf8Bom))
      line = {line.data + kUtf8Bom.size(), line.key_size - uint32_t{kUtf8Bom.size()}, 0};
    raw::Cell* const cells = cells_.data() + count * width_;
    try {
      if ((may_be_quick_ && cutter_.CutKnown(line.KeyBytes(), cells)) ||
          CutWithCare(line.KeyBytes(), cells))
        texts_[count++] = line;
    } catch (const Error& error) {
      batch.then = {line, error, dynamic_cast<const BadRecord*>(&error) != nullptr};
    }
  }
  batch.rows.count = count;
  return batch;
}

}  // namespace faro::json
