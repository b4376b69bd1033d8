#include "common/connections/event_loop.h"

#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <thread>

namespace faro {
namespace {

TEST(EventLoopTest, BackgroundWorkHasEndedWhenACallbacksExceptionLeavesRun) {
  std::atomic<bool> has_ended = false;
  EventLoop loop;
  loop.InBackground([&] {
    loop.Post([] { throw std::runtime_error("from a callback"); });
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    has_ended = true;
  });
  EXPECT_THROW(loop.Run(), std::runtime_error);
  EXPECT_TRUE(has_ended);
}

}  // namespace
}  // namespace faro
