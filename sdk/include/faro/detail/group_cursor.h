// The one loop that finds where groups end.
#pragma once

#include <faro/detail/schema.h>
#include <faro/raw/host.h>
#include <faro/raw/spool.h>

namespace faro::detail {

inline void MarkIfTraced(Host host, Milestone what) {
  if (host.Traced()) [[unlikely]] {
    Check(ApiOf(host).mark(ApiOf(host).self, what));
  }
}

// Walks sorted records group by group. It holds a group's first record and its current one, never
// more, so a group may be any size.
template <class Schema, Grouping kGrouping>
class GroupCursor {
 public:
  using Key = typename Schema::Key;
  using Value = typename Schema::Value;

  GroupCursor(const Schema& schema, RecordStream& in, Host host)
      : schema_(schema), in_(in), host_(host), pulse_(*ApiOf(host).pulse) {}

  // Passes over the rest of this group, and stands on the first record of the next, if any.
  bool NextGroup() {
    while (open_) Step<false>();
    if (at_ == end_ && !Refill()) return false;
    schema_.template HoldBytes<kGrouping>(*at_++, first_);
    StandOn(first_.record);
    open_ = true;
    return true;
  }

  // Moves to the group's next record. After its last, the cursor stays there but is not Open.
  void Advance() { Step<true>(); }

  bool Open() const { return open_; }
  const Record& CurrentRecord() const { return current_.record; }
  const Key& CurrentKey() const { return current_.key; }
  const Value& CurrentValue() const { return value_; }

  // Whether a record is of the current group.
  bool Admits(const Record& record, const Key& key) const {
    if constexpr (Schema::template kGroupsBytes<kGrouping>) {
      return schema_.template BytesTogether<kGrouping>(first_, record);
    } else {
      return schema_.template KeysTogether<kGrouping>(current_.key, key);
    }
  }

  const Schema& RecordSchema() const { return schema_; }
  Host TaskHost() const { return host_; }

  // Moves the rest of the group to a spool, as each record's two sizes and then its bytes. They
  // stay there until the next call.
  const Spool& SpoolRest(uint64_t& records, uint64_t most = UINT64_MAX) {
    constexpr size_t kMostHeld = size_t{2} << 20;
    if (!spool_) spool_ = std::make_unique<Spool>(host_.ScratchFolder(), kMostHeld);
    spool_->Clear();
    for (records = 0; open_ && records < most; Advance(), ++records) {
      const Record& record = current_.record;
      const uint32_t sizes[] = {record.key_size, record.value_size};
      spool_->Add({reinterpret_cast<const char*>(sizes), sizeof sizes},
                  {record.data, record.Size()});
    }
    return *spool_;
  }

 private:
  template <bool kWanted>
  void Step() {
    pulse_.beats = pulse_.beats + 1;
    if (at_ == end_) [[unlikely]] {
      open_ = Refill();
      if (!open_) return;
    } else if (Schema::template kGroupsBytes<kGrouping> && Repeats(at_[-1], *at_)) {
      ++at_;
      return;
    }
    if constexpr (Schema::template kGroupsBytes<kGrouping>) {
      open_ = schema_.template BytesTogether<kGrouping>(first_, *at_);
      if (!open_) return;
      if (kWanted) StandOn(*at_);
    } else {
      // As in Hadoop, each key is compared with the one before it, not with the group's first.
      const char* const value = schema_.Decode(*at_, next_);
      open_ = schema_.template KeysTogether<kGrouping>(current_.key, next_.key);
      if (!open_) return;
      Adopt(next_);
      if (kWanted) GetPlain(value, value_);
    }
    ++at_;
  }

  void Adopt(Keyed<Key>& next) {
    current_.record = next.record;
    std::swap(current_.key, next.key);
    if constexpr (Schema::kHasViews) {
      // Views into the first key's scratch stay valid for the whole group.
      if (scratch_is_first_) std::swap(current_.scratch, first_.scratch);
      scratch_is_first_ = false;
      std::swap(current_.scratch, next.scratch);
    }
  }

  void StandOn(const Record& record) {
    if constexpr (Schema::kHasViews) {
      if (scratch_is_first_) std::swap(current_.scratch, first_.scratch);
      scratch_is_first_ = record.data == first_.record.data;
    }
    GetPlain(schema_.Decode(record, current_), value_);
  }

  [[gnu::noinline]] bool Refill() {
    // The current record may prove to be the group's last, and its views must then stay valid.
    if constexpr (Schema::kHasViews) {
      const char* const data = current_.record.data;
      if (open_ && data != first_.record.data && data != last_.Data()) {
        StandOn(last_.Hold(current_.record));
      }
    }
    const Records records = in_.Next();
    at_ = records.data();
    end_ = at_ + records.size();
    return at_ != end_;
  }

  const Schema& schema_;
  RecordStream& in_;
  Host host_;
  Pulse& pulse_;
  const Record* at_ = nullptr;  // The record after the current one.
  const Record* end_ = nullptr;
  bool open_ = false;
  bool scratch_is_first_ = false;
  Held<Key> first_;
  Keyed<Key> current_;
  Value value_{};
  Keyed<Key> next_;
  PaddedBuffer last_;
  std::unique_ptr<Spool> spool_;
};

}  // namespace faro::detail
