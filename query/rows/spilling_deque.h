// A queue of byte strings, open at both ends, that may outgrow memory.
#pragma once

#include <faro/raw/spool.h>

#include <deque>

namespace faro::query {

// Its first and last pages are in memory, and others while they fit. Entries are padded, and valid
// until it next changes. Failures throw Error.
class SpillingDeque {
 public:
  static constexpr size_t kUsualMemory = size_t{512} << 10;

  explicit SpillingDeque(const std::string& scratch_folder, size_t most_held = kUsualMemory)
      : most_held_(most_held), file_(scratch_folder, 0) {
    Clear();
  }

  uint64_t Size() const { return size_; }
  bool Empty() const { return size_ == 0; }
  std::string_view Front() const { return EntryAt(front_->bytes.Data() + front_->begin); }
  std::string_view Back() const {
    const char* const end = back_->bytes.Data() + back_->end - sizeof(uint32_t);
    return {end - SizeAt(end), end};
  }

  void PushBack(std::string_view entry) {
    const auto size = static_cast<uint32_t>(entry.size());
    if (back_->end + size + kFrame > back_->capacity) [[unlikely]] {
      AddPage(size + kFrame);
    }
    char* const at = back_->bytes.Data() + back_->end;
    std::memcpy(at, &size, sizeof size);
    std::memcpy(raw::Copy(at + sizeof size, entry), &size, sizeof size);
    back_->end += size + kFrame;
    ++size_;
  }

  void PopFront() {
    front_->begin += Front().size() + kFrame;
    --size_;
    if (front_->begin == front_->end) DropPage(true);
  }

  void PopBack() {
    back_->end -= Back().size() + kFrame;
    --size_;
    if (back_->begin == back_->end) DropPage(false);
  }

  void Clear();

  // Passes each entry in order to `visit(std::string_view)`.
  void ForEach(auto visit) {
    for (const Page& page : pages_) {
      const std::string_view bytes = page.capacity != 0
                                         ? std::string_view(page.bytes.Data(), page.end)
                                         : file_.Read(page.offset, page.end, read_);
      for (size_t at = page.begin; at != page.end;) {
        const std::string_view entry = EntryAt(bytes.data() + at);
        at += entry.size() + kFrame;
        visit(entry);
      }
    }
  }

 private:
  static constexpr size_t kFrame = 2 * sizeof(uint32_t);  // An entry has its size on both sides.

  struct Page {
    raw::PaddedBuffer bytes;
    size_t capacity = 0;  // 0 while it is in the file.
    size_t begin = 0;
    size_t end = 0;
    uint64_t offset = 0;
  };

  static uint32_t SizeAt(const char* at) {
    uint32_t size = 0;
    std::memcpy(&size, at, sizeof size);
    return size;
  }
  static std::string_view EntryAt(const char* at) { return {at + sizeof(uint32_t), SizeAt(at)}; }

  void AddPage(size_t room);
  void DropPage(bool is_first);
  void HoldEnds();

  size_t most_held_;
  size_t held_ = 0;
  uint64_t size_ = 0;
  std::deque<Page> pages_;  // Never none, and an empty one only if it is alone.
  Page* front_ = nullptr;
  Page* back_ = nullptr;
  raw::Spool file_;
  raw::PaddedBuffer read_;
};

}  // namespace faro::query
