#include "query/aggregates/hash_aggregator.h"

namespace faro::query {
namespace {

template <class T>
T& PartAt(char* state, uint32_t offset = 0) {
  return *reinterpret_cast<T*>(state + offset);
}

// With no call for a text of up to 32 bytes, and nothing written past it.
[[gnu::always_inline]] inline char* CopyBriefly(char* to, std::string_view text) {
  if (text.size() - 17 >= 16) return raw::Copy(to, text);
  std::memcpy(to, text.data(), 16);
  std::memcpy(to + text.size() - 16, text.data() + text.size() - 16, 16);
  return to + text.size();
}

}  // namespace

HashAggregator::HashAggregator(const RowPlan& plan, RecordMaker& maker, raw::Host host,
                               raw::RecordSink& out)
    : plan_(plan),
      maker_(maker),
      most_room_((plan.parts.size() + 1) * 2 * (kLongest + 8)),
      table_(host, out, state_size_),
      start_(plan) {
  table_.HasPlaceAt(offsetof(Head, first) + offsetof(Best, place));
  for (const auto* parts : {&extremes_, &firsts_, &lasts_}) {
    for (const Folded& part : *parts) table_.HasPlaceAt(part.offset + offsetof(Best, place));
  }
}

size_t HashAggregator::PlanParts() {
  size_t size = sizeof(Head);
  for (const Part& part : plan_.parts) {
    const Folded folded{offsets_.size(), part.kind == Part::Kind::kMin, static_cast<uint32_t>(size),
                        part.column.cell, nullptr};
    offsets_.push_back(folded.offset);
    size += part.Sums()       ? sizeof(Total)
            : part.Compares() ? sizeof(Extreme)
            : part.FillsBag() ? sizeof(Bag)
                              : sizeof(Best);
    (part.Sums()                       ? sums_
     : part.Compares()                 ? extremes_
     : part.FillsBag()                 ? bags_
     : part.kind == Part::Kind::kFirst ? firsts_
                                       : lasts_)
        .push_back(folded);
  }
  return size;
}

inline int HashAggregator::Compare(std::string_view key, const Best& best) const {
  const uint64_t lead = raw::Prefix(key.data(), key.size());
  // No key is a prefix of another.
  if (lead != best.lead || key.size() <= sizeof lead) [[likely]] {
    return static_cast<int>(lead > best.lead) - static_cast<int>(lead < best.lead);
  }
  return raw::ComparePadded(key.substr(sizeof lead), {table_.At(best.place), best.RestSize()});
}

// `key` is padded.
inline void HashAggregator::Keep(std::string_view key, Cell cell, Best& best) {
  const std::string_view rest = key.substr(std::min(key.size(), sizeof best.lead));
  const uint32_t kind = cell.kind == kOwnKinds[0] ? 0 : cell.kind == kOwnKinds[1] ? 1 : 2;
  Best kept{raw::Prefix(key.data(), key.size()),
            best.place,
            static_cast<uint32_t>(key.size() & kLongest),
            static_cast<uint32_t>(cell.size & kLongest),
            kind & 3,
            best.capacity};
  if (const size_t words = (rest.size() + cell.size + 7) / 8; words > kept.capacity) {
    kept.place = table_.Allocate(8 * words);
    kept.capacity = words & 1023;
  }
  best = kept;
  CopyBriefly(CopyBriefly(table_.At(kept.place), rest), cell.View());
}

// How many of the rows, from the front, the table can hold.
size_t HashAggregator::CountOrdinary(Rows rows) {
  const RowBatch& batch = maker_.Batch();
  size_t count = std::min<size_t>(rows.size(), room_for_rows_);
  const auto stop_at_first = [&](auto is_special) {
    count = static_cast<size_t>(std::ranges::find_if(rows.first(count), is_special) - rows.begin());
  };
  const auto stop_at_long = [&](Pieces pieces) {
    stop_at_first([=](size_t row) { return pieces[row].size() > kLongest; });
  };
  // A key is at most 12 times its cell, and 16 bytes.
  if (has_long_cells_ || plan_.sort.size() > 1) stop_at_long(maker_.SortKeys());
  if (has_long_cells_ || !plan_.folders.empty() || plan_.written.size() > 8) {
    for (const Folded& part : extremes_)
      stop_at_first([&](size_t row) { return maker_.KeyOf(part.number, row).size() > kLongest; });
    for (const auto* parts : {&extremes_, &firsts_, &lasts_}) {
      for (const Folded& part : *parts)
        stop_at_first([&](size_t row) { return batch.RowAt(row)[part.cell].size > kLongest; });
    }
    if (!maker_.GroupsAreCells())
      stop_at_first([&](size_t row) { return start_.Encode(batch.RowAt(row)).size() > kLongest; });
  }
  for (const Folded& part : bags_) {
    stop_at_first([&, size = size_t{0}](size_t row) mutable {
      size += part.inputs[row].size() * bags_.size();
      return part.inputs[row].size() > kLongest || size > kLargestBags;
    });
  }
  for (const Folded& part : sums_) {
    stop_at_first([&](size_t row) {
      constexpr uint32_t kMany = 10;
      Operand operand;
      GetOperand(part.inputs[row].data(), operand);
      const auto* number = std::get_if<ShortNumber>(&operand);
      if (number == nullptr) return HasValue(operand);
      const bool is_fine = number->places > kMany;
      const bool is_large =
          number->places < 8 && std::abs(number->units) >= kPowersOfTen[kMany + number->places];
      if ((is_fine && has_large_numbers_) || (is_large && has_fine_numbers_)) return true;
      has_fine_numbers_ |= is_fine;
      has_large_numbers_ |= is_large;
      return false;
    });
  }
  return count;
}

size_t HashAggregator::Add(Rows rows, States states) {
  size_t done = 0;
  while (done < rows.size() && table_.Room() >= most_room_) {
    // After a special row, more are likely, so the look ahead is short.
    const size_t most =
        std::min({rows.size() - done, table_.Room() / most_room_, done == 0 ? rows.size() : 16});
    const size_t count = CountOrdinary(rows.subspan(done, most));
    const Rows some = rows.subspan(done, count);
    const States theirs = states.subspan(done, count);
    AddToEnds(some, theirs);
    for (const Folded& part : sums_) AddToSum(part, some, theirs);
    for (const Folded& part : extremes_) AddToExtreme(part, some, theirs);
    for (const Folded& part : bags_) AddToBag(part, some, theirs);
    for (const auto& [row, state] : std::exchange(overfull_, {})) Restart(row, state);
    room_for_rows_ -= static_cast<uint32_t>(count);
    done += count;
    if (count == most) continue;
    PassOver(rows[done], states[done]);
    ++done;
  }
  return done;
}

void HashAggregator::Restart(size_t row, char* state) {
  Empty(maker_.Groups()[row], state);
  std::memset(state, 0, state_size_);
}

void HashAggregator::PassOver(size_t row, char* state) {
  Restart(row, state);
  const raw::Record record = maker_.Make(row, table_.Output());
  table_.Add(record, maker_.PartitionOf(GroupOf()(record)));
}

// Counts the rows, and lists those that may be the first or the last of their groups. It asks for
// the memory that each would change, so that those cache misses overlap.
[[gnu::flatten]] size_t HashAggregator::CountAndFindEnds(Rows rows, States states,
                                                         uint16_t* candidate) {
  const Pieces keys = maker_.SortKeys();
  const bool is_sorted = !plan_.sort.empty();
  const bool has_lasts = !lasts_.empty();
  const uint32_t last = has_lasts ? lasts_[0].offset : offsetof(Head, first);
  size_t count = 0;
  if (!is_sorted && !has_lasts) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (PartAt<Head>(states[i]).rows++ == 0) [[unlikely]] {
        candidate[count++] = static_cast<uint16_t>(i | kIsNew);
      }
    }
    return count;
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    Head& head = PartAt<Head>(states[i]);
    const uint64_t lead = raw::Prefix(keys[rows[i]].data(), keys[rows[i]].size());
    const bool is_new = head.rows++ == 0;
    candidate[count] = static_cast<uint16_t>(i | (is_new ? kIsNew : 0));
    // Until a new group has its first row, all its others are listed too.
    count += static_cast<size_t>(lead <= head.first.lead || head.first.key_size == 0) |
             static_cast<size_t>(has_lasts && lead >= PartAt<Best>(states[i], last).lead);
  }
  for (const uint16_t entry : std::span(candidate, count)) {
    char* const state = states[entry & ~kIsNew];
    for (const auto* parts : {&firsts_, &lasts_}) {
      for (const Folded& part : *parts)
        __builtin_prefetch(table_.At(PartAt<Best>(state, part.offset).place), 1);
    }
  }
  return count;
}

[[gnu::flatten]] void HashAggregator::AddToEnds(Rows rows, States states) {
  const Pieces keys = maker_.SortKeys();
  const bool has_lasts = !lasts_.empty();
  const uint32_t last = has_lasts ? lasts_[0].offset : 0;
  std::array<uint16_t, raw::kBatchRecords> candidate;
  for (const uint16_t entry :
       std::span(candidate).first(CountAndFindEnds(rows, states, candidate.data()))) {
    const size_t i = entry & ~kIsNew;
    const bool is_new = (entry & kIsNew) != 0;
    char* const state = states[i];
    const std::string_view key = keys[rows[i]];
    const Row cells = maker_.Batch().RowAt(rows[i]);
    if (is_new || Compare(key, PartAt<Head>(state).first) < 0) {
      Keep(key, Cell::Of(maker_.GroupsAreCells() ? "" : start_.Encode(cells)),
           PartAt<Head>(state).first);
      for (const Folded& part : firsts_)
        Keep(key.substr(0, 0), cells[part.cell], PartAt<Best>(state, part.offset));
    }
    if (has_lasts && Compare(key, PartAt<Best>(state, last)) >= 0) {
      for (const Folded& part : lasts_)
        Keep(key, cells[part.cell], PartAt<Best>(state, part.offset));
    }
  }
}

[[gnu::flatten]] void HashAggregator::AddToSum(const Folded& part, Rows rows, States states) {
  for (size_t i = 0; i < rows.size(); ++i) {
    Operand operand;
    GetOperand(part.inputs[rows[i]].data(), operand);
    if (const auto* number = std::get_if<ShortNumber>(&operand)) {
      Total& total = PartAt<Total>(states[i], part.offset);
      total.sum.Add(*number);
      ++total.summed;
    }
  }
}

void HashAggregator::AddToExtreme(const Folded& part, Rows rows, States states) {
  const uint32_t offset = part.offset;
  const double* const sizes = maker_.SizesOf(part.number);
  const double sign = part.is_min ? -1 : 1;
  for (size_t i = 0; i < rows.size(); ++i) {
    auto& [best, least] = PartAt<Extreme>(states[i], offset);
    // Nearly every row loses by its size alone. One that has none is NaN, which is not less.
    const double size = sign * sizes[rows[i]];
    if (size < least && best.lead != 0) [[likely]] {
      continue;
    }
    const std::string_view key = maker_.KeyOf(part.number, rows[i]);
    if (key[0] == kEmptyCell) continue;
    const Cell cell = maker_.Batch().RowAt(rows[i])[part.cell];
    int order = Compare(key, best);
    if (order == 0) order = raw::ComparePadded(cell.View(), CellOf(best).View());
    if (best.lead != 0 && (part.is_min ? order >= 0 : order <= 0)) continue;
    Keep(key, cell, best);
    least = size - std::abs(size) * RowBatch::kErrorOfSizes;
  }
}

[[gnu::flatten]] void HashAggregator::AddToBag(const Folded& part, Rows rows, States states) {
  for (char* const state : states) {
    const Bag& bag = PartAt<Bag>(state, part.offset);
    __builtin_prefetch(table_.At(bag.chunk) + bag.used + sizeof(uint64_t), 1);
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::string_view entry = part.inputs[rows[i]];
    if (entry.empty()) continue;
    Bag& bag = PartAt<Bag>(states[i], part.offset);
    if (const size_t room = entry.size() + 2; bag.used + room > bag.capacity) [[unlikely]] {
      AddChunk(bag, room);
      if (bag.earlier_size * bags_.size() > kLargestBags)
        overfull_.emplace_back(rows[i], states[i]);
    }
    char* const chunk = table_.At(bag.chunk);
    char* end = raw::PutVarint(chunk + bag.used, static_cast<uint32_t>(entry.size()));
    if (entry.size() == sizeof(uint64_t)) {
      std::memcpy(std::exchange(end, end + sizeof(uint64_t)), entry.data(), sizeof(uint64_t));
    } else {
      end = raw::Copy(end, entry);
    }
    bag.used = static_cast<uint32_t>(end - chunk);
  }
}

[[gnu::noinline]] void HashAggregator::AddChunk(Bag& bag, size_t least) {
  const uint32_t size = bag.Size();
  const auto capacity =
      static_cast<uint32_t>(sizeof bag + std::max(least, std::clamp<size_t>(size, 32, 1024)));
  const uint32_t chunk = table_.Allocate(capacity);
  PartAt<Bag>(table_.At(chunk)) = std::exchange(bag, {chunk, sizeof bag, capacity, size});
}

void HashAggregator::AddEntries(Bag bag, ByteBuilder& summary) const {
  const uint32_t size = bag.Size();
  char* out = raw::PutVarint(summary.Room(raw::kMaxVarintSize + size), size);
  for (; bag.chunk != 0; bag = PartAt<Bag>(table_.At(bag.chunk)))
    out = raw::Copy(out, {table_.At(bag.chunk) + sizeof bag, bag.used - sizeof bag});
  summary.Extend(out);
}

void HashAggregator::AddKey(const Best& best, ByteBuilder& bytes) const {
  const size_t begin = bytes.Size();
  bytes.AddOrdered(best.lead);
  bytes.Add({table_.At(best.place), best.RestSize()});
  bytes.Truncate(begin + best.key_size);
}

void HashAggregator::Empty(std::string_view group, char* state) {
  const Head& head = PartAt<Head>(state);
  if (head.rows == 0) return;
  const std::string_view group_key = maker_.GroupKey(group);
  summary_.Clear();
  summary_.Add(group_key);
  AddKey(head.first, summary_);
  const size_t key_size = summary_.Size();
  AddGroupSize(group_key.size(), summary_);
  std::string_view start = CellOf(head.first).View();
  if (maker_.GroupsAreCells()) {
    // That cell is all that the start of a row takes.
    key_row_.resize(plan_.by[0].column.cell + 1);
    key_row_.back() = RowBatch::CellOfGroup(plan_.by[0], group);
    start = start_.Encode({key_row_.data()});
  }
  summary_.AddPlain(std::tuple(start, head.rows));
  for (size_t i = 0; i < offsets_.size(); ++i) {
    const Part& part = plan_.parts[i];
    if (part.FillsBag()) {
      AddEntries(PartAt<Bag>(state, offsets_[i]), summary_);
      continue;
    }
    if (part.Sums()) {
      const Total& total = PartAt<Total>(state, offsets_[i]);
      AddSumPart(total.sum.AsOperand(digits_), total.summed, summary_);
      continue;
    }
    const Best& best = PartAt<Best>(state, offsets_[i]);
    key_.Clear();
    order_.Clear();
    AddKey(best, key_);
    if (part.Compares()) key_.Add(CellOf(best).View());
    if (part.kind == Part::Kind::kLast) maker_.AddOrder(key_.View(), order_);
    AddCellPart(part.kind == Part::Kind::kLast ? order_.View() : key_.View(), CellOf(best),
                summary_);
  }
  char* const record = table_.Output().Room(summary_.Size());
  raw::Copy(record, summary_.View());
  table_.Add(
      {record, static_cast<uint32_t>(key_size), static_cast<uint32_t>(summary_.Size() - key_size)},
      maker_.PartitionOf(group_key));
}

size_t HashAggregator::Fold(std::span<const uint16_t> rows) {
  if (!table_.InUse()) return 0;
  for (auto* parts : {&sums_, &bags_}) {
    for (Folded& part : *parts) part.inputs = maker_.InputsOf(part.number);
  }
  has_long_cells_ = maker_.Batch().CellSizeBound() > kLongest / 16;
  return table_.Collect(
      maker_.GroupsOf(rows),
      [&](size_t first, States states) { return Add(rows.subspan(first, states.size()), states); },
      [this](std::string_view group, char* state) { Empty(group, state); });
}

void HashAggregator::Finish() {
  table_.Finish([this](std::string_view group, char* state) { Empty(group, state); });
}

}  // namespace faro::query
