#include "query/aggregates/value_bag.h"

#include <faro/raw/batcher.h>

#include <algorithm>

namespace faro::query {
namespace {

constexpr size_t kFewToSelectFrom = 16;

}  // namespace

// Room that is reserved takes memory only as it fills.
ValueBag::ValueBag(raw::Host host, size_t memory) : memory_(memory), runs_(host) {
  held_.reserve(memory / sizeof(Held) + 1);
  rests_.reserve(memory);
}

std::string_view ValueBag::RestOf(const Held& held) const {
  return {rests_.data() + held.rest, held.size - std::min<size_t>(held.size, sizeof held.lead)};
}

auto ValueBag::Order() const {
  return [this](const Held& a, const Held& b) {
    if (a.lead != b.lead) [[likely]] {
      return a.lead < b.lead;
    }
    return std::min(a.size, b.size) <= sizeof a.lead ? a.size < b.size : RestOf(a) < RestOf(b);
  };
}

void ValueBag::AddAll(std::string_view entries) {
  for (const char* at = entries.data(); at != entries.data() + entries.size(); ++size_) {
    const uint32_t size = raw::GetVarint(at);
    if (held_.size() * sizeof(Held) + rests_.size() + size > memory_) [[unlikely]] {
      Spill();
    }
    held_.push_back({raw::Prefix(at, size), size, static_cast<uint32_t>(rests_.size())});
    if (size > sizeof(uint64_t)) rests_.append(at + sizeof(uint64_t), size - sizeof(uint64_t));
    at += size;
  }
}

void ValueBag::Clear() {
  size_ = 0;
  held_.clear();
  rests_.clear();
  if (std::exchange(has_spilled_, false)) runs_.Clear();
}

void ValueBag::VisitHeld(std::span<const Held> some, const Visit& visit) {
  for (const Held& held : some) {
    entry_.Clear();
    entry_.AddOrdered(held.lead);
    entry_.Add(RestOf(held));
    visit(entry_.View().substr(0, held.size));
  }
}

void ValueBag::Spill() {
  if (held_.empty()) return;
  std::ranges::sort(held_, Order());
  raw::Batcher run(runs_);
  VisitHeld(held_, [&](std::string_view entry) {
    char* const key = run.Room(entry.size());
    raw::Copy(key, entry);
    run.Add({key, static_cast<uint32_t>(entry.size()), 0}, 0);
  });
  run.Flush();
  runs_.EndRun();
  has_spilled_ = true;
  held_.clear();
  rests_.clear();
}

void ValueBag::ForEachInOrder(const Visit& visit) {
  if (!has_spilled_) {
    std::ranges::sort(held_, Order());
    VisitHeld(held_, visit);
    return;
  }
  Spill();
  runs_.Rewind();
  for (raw::Records records; !(records = runs_.Next()).empty();) {
    for (const raw::Record& record : records) visit(record.KeyBytes());
  }
}

void ValueBag::ForRanks(uint64_t first, size_t count, const Visit& visit) {
  if (has_spilled_) {
    ForEachInOrder([&, rank = uint64_t{0}](std::string_view entry) mutable {
      if (rank++ - first < count) visit(entry);
    });
    return;
  }
  // Narrows the range by partitions that take no branch, while they help.
  std::span<Held> range(held_);
  while (range.size() > kFewToSelectFrom) {
    const size_t size = range.size();
    std::array leads{range[size / 4].lead, range[size / 2].lead, range[size - size / 4].lead};
    std::ranges::sort(leads);
    size_t less = 0;
    for (Held& held : range) {
      const bool is_less = held.lead < leads[1];
      std::swap(held, range[less]);
      less += is_less ? 1 : 0;
    }
    if (first < less && first + count > less) break;
    range = first < less ? range.first(less) : range.subspan(less);
    first -= first < less ? 0 : less;
    if (range.size() > size - size / 16) break;
  }
  const auto start = range.begin() + static_cast<ptrdiff_t>(first);
  std::ranges::nth_element(range, start, Order());
  std::partial_sort(start + 1, start + static_cast<ptrdiff_t>(count), range.end(), Order());
  VisitHeld({start, count}, visit);
}

}  // namespace faro::query
