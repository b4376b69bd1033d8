// The `group` that reducers and combiners are given.
#pragma once

#include <faro/detail/group_cursor.h>

#include <iterator>

namespace faro {

// A group that can be walked any number of times, even within a walk, until the reducer returns.
// What does not fit in memory waits on disk. A std::string_view is valid until its walk moves on.
template <class Schema>
class KeptGroup {
 public:
  struct Entry {
    const typename Schema::Key& key;
    const typename Schema::Value& value;
  };

  class Iterator {
   public:
    using value_type = Entry;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(const KeptGroup& group) : group_(&group) { ++*this; }

    Entry operator*() const { return {current_.key, value_}; }
    bool operator==(std::default_sentinel_t /*end*/) const { return taken_ > group_->size_; }
    void operator++(int) { ++*this; }

    Iterator& operator++() {
      if (++taken_ > group_->size_) return *this;
      const char* const sizes = Take(2 * sizeof(uint32_t));
      raw::Record record{nullptr, detail::Load<uint32_t>(sizes),
                         detail::Load<uint32_t>(sizes + sizeof(uint32_t))};
      record.data = Take(record.Size());
      detail::GetPlain(group_->schema_.Decode(record, current_), value_);
      return *this;
    }

   private:
    const char* Take(size_t size) {
      constexpr size_t kReadSize = size_t{64} << 10;
      if (unread_.size() < size) {
        unread_ = group_->spool_.Read(offset_, std::max(size, kReadSize), buffer_);
        group_->host_.Beat();
      }
      offset_ += size;
      return std::exchange(unread_, unread_.substr(size)).data();
    }

    const KeptGroup* group_;
    uint64_t taken_ = 0;
    uint64_t offset_ = 0;
    std::string_view unread_;
    raw::PaddedBuffer buffer_;
    detail::Keyed<typename Schema::Key> current_;
    typename Schema::Value value_{};
  };

  template <class Cursor>
  KeptGroup(const Schema& schema, Cursor& cursor)
      : schema_(schema), host_(cursor.TaskHost()), spool_(cursor.SpoolRest(size_)) {}

  Iterator begin() const { return Iterator(*this); }
  std::default_sentinel_t end() const { return {}; }
  uint64_t size() const { return size_; }

 private:
  const Schema& schema_;
  raw::Host host_;
  uint64_t size_ = 0;
  const raw::Spool& spool_;
};

// The records of one group, in order. They are streamed, so they can be walked once:
//
//   for (const auto& [key, value] : group) ...     or     for (const auto& value : group.Values())
//
// Leaving early is fine. A std::string_view from the group's first record is valid until the
// reducer returns, and one from a later record until the walk moves on.
template <class Cursor>
class Group {
 public:
  struct Entry {
    const typename Cursor::Key& key;
    const typename Cursor::Value& value;
  };

  explicit Group(Cursor& cursor) : cursor_(cursor) {}
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  // The record that the walk stands on: the group's first before it, and its last after it.
  const typename Cursor::Key& Key() const { return cursor_.CurrentKey(); }
  const typename Cursor::Value& Value() const { return cursor_.CurrentValue(); }

  auto begin() { return Start<false>(); }
  std::default_sentinel_t end() const { return {}; }

  // An input range, as for std::accumulate, std::ranges::max and std::views::take.
  auto Values() { return ValueRange{this}; }

  // In place of a walk: gives the whole group as a KeptGroup, for as many walks as it takes.
  [[nodiscard]] auto Keep() {
    Start<false>();
    return KeptGroup(cursor_.RecordSchema(), cursor_);
  }

 private:
  // An input iterator. One with no group is the end.
  template <bool kValuesOnly>
  struct Iterator {
    using value_type = std::conditional_t<kValuesOnly, typename Cursor::Value, Entry>;
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::input_iterator_tag;
    using reference = std::conditional_t<kValuesOnly, const value_type&, value_type>;
    using pointer = void;

    reference operator*() const {
      if (place != group->place_) [[unlikely]] {
        RefuseSecondWalk();  // As by std::max_element, which keeps a copy to come back to.
      }
      if constexpr (kValuesOnly) {
        return group->cursor_.CurrentValue();
      } else {
        return Entry{group->cursor_.CurrentKey(), group->cursor_.CurrentValue()};
      }
    }
    Iterator& operator++() {
      group->cursor_.Advance();
      place = ++group->place_;
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const {
      return group == nullptr || (place == group->place_ && !group->cursor_.Open());
    }
    bool operator==(const Iterator& other) const {
      return (*this == std::default_sentinel) == (other == std::default_sentinel);
    }

    Group* group = nullptr;
    uint64_t place = 0;
  };

  struct ValueRange {
    Iterator<true> begin() const { return group->template Start<true>(); }
    Iterator<true> end() const { return {}; }

    Group* group;
  };

  [[noreturn]] static void RefuseSecondWalk() {
    throw Error("the job walked one group twice, but a group is streamed and passes only once",
                "begin with `auto rows = group.Keep();`, and walk that as often as you like");
  }

  template <bool kValuesOnly>
  Iterator<kValuesOnly> Start() {
    if (walked_) RefuseSecondWalk();
    walked_ = true;
    return {this};
  }

  Cursor& cursor_;
  bool walked_ = false;
  uint64_t place_ = 0;
};

}  // namespace faro
