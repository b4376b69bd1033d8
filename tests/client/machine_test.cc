#include "client/machine.h"

#include <gtest/gtest.h>

#include "common/errors/stated_limits.h"
#include "tests/folder_fixture.h"

namespace faro {
namespace {

using Container = test::FolderTest;

TEST_F(Container, HasTheLeastLimitsOfItsCgroupAndThoseAbove) {
  Store("pod/cpu.max", "250000 100000\n");
  Store("pod/memory.max", "max\n");
  Store("pod/app/cpu.max", "max 100000\n");
  Store("pod/app/memory.max", "536870912\n");
  const Allowance allowance = AllowanceOf("1:name=old:/\n0::/pod/app\n", folder_);
  EXPECT_EQ(allowance.cores, 3U);
  EXPECT_EQ(allowance.memory, 512 * kMiB);
  EXPECT_EQ(AllowanceOf("0::/\n", folder_).cores, std::nullopt);
}

TEST(DefaultSize, FitsTheContainer) {
  const proto::ClusterSize free = SizeWithin(64, {}, {});
  EXPECT_EQ(free.workers(), 64U);
  EXPECT_EQ(free.memory(), kDefaultMemory);
  EXPECT_EQ(SizeWithin(64, {.cores = 3}, {}).workers(), 3U);
  const proto::ClusterSize small = SizeWithin(64, {.memory = 512 * kMiB}, {});
  EXPECT_EQ(small.workers(), 3U);
  EXPECT_EQ(small.memory(), 80 * kMiB);
}

}  // namespace
}  // namespace faro
