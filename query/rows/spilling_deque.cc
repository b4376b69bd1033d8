#include "query/rows/spilling_deque.h"

namespace faro::query {
namespace {

constexpr size_t kPageSize = size_t{32} << 10;

}  // namespace

void SpillingDeque::Clear() {
  size_ = 0;
  if (pages_.size() != 1) {
    pages_.resize(1);
    front_ = back_ = &pages_.front();
    held_ = front_->capacity;
  }
  front_->begin = front_->end = 0;
  if (file_.Size() != 0) file_.Clear();
}

void SpillingDeque::AddPage(size_t room) {
  if (Empty()) {
    pages_.clear();
    held_ = 0;
  } else if (held_ > most_held_ && back_ != front_) {
    back_->offset = file_.Size();
    file_.Add({back_->bytes.Data(), back_->end});
    back_->bytes = raw::PaddedBuffer();
    held_ -= std::exchange(back_->capacity, 0);
  }
  room = std::max(room, kPageSize);
  pages_.push_back({raw::PaddedBuffer(room), room});
  held_ += room;
  HoldEnds();
}

void SpillingDeque::DropPage(bool is_first) {
  if (Empty()) {
    Clear();
    return;
  }
  held_ -= (is_first ? front_ : back_)->capacity;
  is_first ? pages_.pop_front() : pages_.pop_back();
  HoldEnds();
}

void SpillingDeque::HoldEnds() {
  front_ = &pages_.front();
  back_ = &pages_.back();
  for (Page* page : {front_, back_}) {
    if (page->capacity != 0) continue;
    const std::string_view bytes = file_.Read(page->offset, page->end, read_);
    raw::Copy(page->bytes.Reserve(bytes.size()), bytes);
    held_ += page->capacity = bytes.size();
  }
}

}  // namespace faro::query
