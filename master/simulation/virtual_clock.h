// Runs callbacks in the order of their times, with no waiting.
#pragma once

#include <cmath>
#include <functional>
#include <map>

#include "master/simulation/scenario.h"

namespace faro::simulation {

// Nothing is simulated for longer.
inline constexpr Micros kEndOfTime = std::chrono::years(100);

inline double SecondsIn(Micros time) { return static_cast<double>(time.count()) / 1e6; }
inline Micros MicrosIn(double seconds) {
  return Micros(
      static_cast<int64_t>(std::ceil(std::min(seconds, 2 * SecondsIn(kEndOfTime)) * 1e6)));
}

class VirtualClock {
 public:
  Micros Now() const { return now_; }

  // Callbacks for one time run in the order in which they were given.
  void At(Micros time, std::function<void()> callback) {
    due_.emplace(std::max(time, now_), std::move(callback));
  }

  // Returns false if there is none.
  bool RunNext() {
    if (due_.empty()) return false;
    const auto next = due_.extract(due_.begin());
    now_ = next.key();
    next.mapped()();
    return true;
  }

 private:
  Micros now_{0};
  std::multimap<Micros, std::function<void()>> due_;
};

}  // namespace faro::simulation
