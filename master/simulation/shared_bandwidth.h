// Transfers that share one capacity equally.
#pragma once

#include <set>
#include <unordered_map>

#include "master/scheduler/events.h"
#include "master/simulation/virtual_clock.h"

namespace faro::simulation {

// All get bytes at the same pace, so it counts only what any one would have had since the start. A
// transfer ends when that count has grown by its size, and a change of pace touches none of them.
class SharedBandwidth {
 public:
  // `on_end` is called from the clock.
  SharedBandwidth(VirtualClock& clock, std::function<void(WorkerId)> on_end)
      : clock_(clock), on_end_(std::move(on_end)) {}

  // In bytes a second.
  void SetCapacity(double capacity) {
    Change([&] { capacity_ = capacity; });
  }

  // A worker has one transfer at a time.
  void Start(WorkerId worker, double bytes) {
    Change([&] { by_end_.emplace(ends_[worker] = each_ + bytes, worker); });
  }

  void Cancel(WorkerId worker) {
    if (const auto end = ends_.extract(worker))
      Change([&] { by_end_.erase({end.mapped(), worker}); });
  }

  bool Has(WorkerId worker) const { return ends_.contains(worker); }
  double BytesLeft(WorkerId worker) const {
    return Has(worker) ? std::max(ends_.at(worker) - EachSoFar(), 0.0) : 0;
  }

 private:
  double Pace() const { return capacity_ / static_cast<double>(by_end_.size()); }
  double EachSoFar() const {
    return by_end_.empty() ? 0 : each_ + Pace() * SecondsIn(clock_.Now() - counted_at_);
  }

  void Change(auto change) {
    each_ = EachSoFar();
    counted_at_ = clock_.Now();
    change();
    ++changes_;
    if (by_end_.empty()) return;
    const Micros wait = MicrosIn(std::max(by_end_.begin()->first - each_, 0.0) / Pace());
    clock_.At(counted_at_ + wait, [this, changes = changes_] {
      if (changes != changes_) return;
      const WorkerId worker = by_end_.begin()->second;
      Cancel(worker);
      on_end_(worker);
    });
  }

  VirtualClock& clock_;
  std::function<void(WorkerId)> on_end_;
  double capacity_ = kUnlimited;
  double each_ = 0;
  Micros counted_at_{0};
  uint64_t changes_ = 0;
  std::unordered_map<WorkerId, double> ends_;
  std::set<std::pair<double, WorkerId>> by_end_;
};

}  // namespace faro::simulation
