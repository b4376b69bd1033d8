#include "query/joins/broadcast_join.h"

#include <functional>
#include <map>

// Join::broadcast_rows has each key after its size, then the number of its rows, and then their
// cells. Both numbers are varints. raw::kPadding bytes end it.
namespace faro::query {
namespace {

// Every task's order carries the rows. A larger file is not worth a try.
constexpr size_t kMostBroadcastBytes = size_t{8} << 20;
constexpr uint64_t kLargestBroadcastFile = 8 * kMostBroadcastBytes;

// Whether equal values are written alike. As numbers, 1 and 1.0 are not, and the first is shown.
bool HasOneSpelling(const Column& column) {
  return IsBinary(column)
             ? column.cell_type.kind != CellKind::kReal
             : column.type == ColumnType::kText || column.type == ColumnType::kCategory;
}

bool IgnoresOrder(const Stage& stage) {
  const RowPlan& rows = stage.rows;
  const auto key_ignores_it = [](const KeyColumn& key) {
    return key.bucket || HasOneSpelling(key.column);
  };
  const auto measure_ignores_it = [](const Measure& measure) {
    return AccumulatorNamed(measure.accumulator).ignores_order;
  };
  return !stage.join && !rows.aggregates.empty() && rows.sort.empty() && rows.top == 0 &&
         std::ranges::all_of(rows.by, key_ignores_it) &&
         std::ranges::all_of(rows.measures, measure_ignores_it);
}

struct RowsOfKey {
  uint32_t count = 0;
  std::string cells;
};

std::optional<std::string> ReadJoinedRows(const RowPlan& joined, raw::Host host) {
  constexpr size_t kBytesOfKey = 64;  // What one costs while it is gathered, and then in an index.
  const size_t most = std::min<size_t>(kMostBroadcastBytes, host.MaxRecordSize());
  std::map<std::string, RowsOfKey, std::less<>> by_key;
  size_t size = 0;
  RecordMaker maker(joined, {}, host);
  RowStart start(joined);
  host.SetInput({.plan_reads_all = true});
  while (const std::optional<raw::InputInfo> input = host.NextInput()) {
    if (host.CurrentTable() == 0) continue;
    if (input->stored_size > kLargestBroadcastFile) return std::nullopt;
    for (raw::Rows rows{}; (rows = host.ReadRows()).count != 0;) {
      for (const uint16_t row : maker.Read(rows)) {
        const std::string_view key = maker.GroupKey(maker.Groups()[row]);
        const std::string_view cells = start.Encode(maker.Batch().RowAt(row));
        RowsOfKey& of_key = by_key[std::string(key)];
        size += cells.size() + (of_key.count++ == 0 ? key.size() + kBytesOfKey : 0);
        of_key.cells += cells;
      }
      if (size > most) return std::nullopt;
    }
  }
  ByteBuilder all;
  for (const auto& [key, rows] : by_key) {
    all.AddPlain(key);
    all.Extend(raw::PutVarint(all.Room(raw::kMaxVarintSize), rows.count));
    all.Add(rows.cells);
  }
  return std::string(all.View()).append(raw::kPadding, '\0');
}

}  // namespace

void BroadcastSmallJoin(std::vector<Step>& steps, raw::Host host) {
  std::vector<Stage>& stages = steps[0].stages;
  const auto after =
      std::find_if_not(stages.begin() + 1, stages.end(), std::mem_fn(&Stage::IsRowWise));
  const bool is_fused = after != stages.end();
  std::optional<Join>& join = stages[0].join;
  if (!join || join->is_as_of || join->joined.by.empty() || (!is_fused && steps.size() == 1) ||
      !IgnoresOrder(is_fused ? *after : steps[1].stages[0]))
    return;
  std::optional<std::string> rows = ReadJoinedRows(join->joined, host);
  if (!rows) return;
  join->broadcast_rows = std::move(*rows);
  std::vector<Stage> in_maps = std::move(steps[0].in_maps);
  std::move(stages.begin(), after, std::back_inserter(in_maps));
  stages.erase(stages.begin(), after);
  if (!is_fused) steps.erase(steps.begin());
  steps[0].in_maps = std::move(in_maps);
}

MapJoiner::MapJoiner(const Stage& stage, raw::Host host, RowSink& next)
    : plan_(stage.rows),
      join_(*stage.join),
      host_(host),
      next_(next),
      index_(join_.broadcast_rows.data()),
      own_side_(plan_, {}, host),
      joined_side_(join_.joined, {}, host),
      width_(plan_.written.size() + join_.joined.written.size()) {
  const char* const first = join_.broadcast_rows.data();
  for (const char* at = first; at != first + join_.broadcast_rows.size() - raw::kPadding;) {
    std::string_view key;
    const auto offset = static_cast<size_t>(std::exchange(at, raw::GetPlain(at, key)) - first);
    index_.Add(offset, KeyIndex::HashOf(key));
    for (size_t cells = raw::GetVarint(at) * join_.joined.written.size(); cells > 0; --cells)
      raw::GetCell(at);
  }
  const ByteBuilder nothing;
  for (size_t i = 0; i < join_.joined.written.size(); ++i) no_match_.AddCell(nothing.View());
}

void MapJoiner::Add(const raw::Rows& rows) {
  // The plan passed over the joined side's bad rows, which are for a map to refuse or to count.
  if (host_.CurrentTable() != 0) {
    joined_side_.Read(rows);
    return;
  }
  const RowNumbers sound = own_side_.Read(rows);
  const Pieces keys = own_side_.GroupKeys();
  std::array<uint32_t, raw::kBatchRecords> hashes;
  for (const uint16_t row : sound) index_.Prefetch(hashes[row] = KeyIndex::HashOf(keys[row]));
  // In a pass of their own, the lookups' cache misses overlap.
  std::array<const char*, raw::kBatchRecords> found;
  for (const uint16_t row : sound) found[row] = index_.Find(keys[row], hashes[row]);
  for (const uint16_t row : sound) {
    if (const char* matches = found[row]) {
      for (uint32_t left = raw::GetVarint(matches); left > 0; --left) matches = Write(row, matches);
    } else {
      ++unmatched_;
      if (!join_.is_inner) Write(row, no_match_.View().data());
    }
  }
  Flush();
}

const char* MapJoiner::Write(size_t row, const char* joined) {
  const Row own = own_side_.Batch().RowAt(row);
  const uint32_t* own_cell = plan_.written.data();
  for (const Join::Run& run : join_.runs) {
    for (uint32_t i = 0; i < run.cells; ++i)
      cells_.push_back(run.is_joined ? raw::GetCell(joined) : own[*own_cell++]);
  }
  texts_.push_back(own_side_.Batch().TextAt(row));
  if (texts_.size() == raw::kBatchRecords) Flush();
  return joined;
}

void MapJoiner::Flush() {
  if (!texts_.empty()) next_.Add({texts_.data(), cells_.data(), texts_.size(), width_});
  texts_.clear();
  cells_.clear();
}

}  // namespace faro::query
