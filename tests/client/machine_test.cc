#include "client/session/machine.h"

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

TEST_F(Container, HasTheLimitsOfCgroupV1) {
  Store("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  Store("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  Store("cpu,cpuacct/yarn/cpu.cfs_quota_us", "150000\n");
  Store("cpu,cpuacct/yarn/cpu.cfs_period_us", "100000\n");
  Store("memory/memory.limit_in_bytes", "536870912\n");
  const Allowance allowance =
      AllowanceOf("4:memory:/docker/3f9a\n2:cpu,cpuacct:/yarn\n0::/\n", folder_);
  EXPECT_EQ(allowance.cores, 2U);
  EXPECT_EQ(allowance.memory, 512 * kMiB);
  EXPECT_EQ(AllowanceOf("2:cpu,cpuacct:/\n", folder_).cores, std::nullopt);
}

TEST(DefaultSize, GivesTheWorkersAnEighthOfALargeMemory) {
  EXPECT_EQ(SizeWithin({8, 16 * kGiB}, {}, {}).memory(), 256 * kMiB);
  EXPECT_EQ(SizeWithin({8, 48 * kGiB}, {}, {}).memory(), 512 * kMiB);
  EXPECT_EQ(SizeWithin({8, 512 * kGiB}, {}, {}).memory(), kGiB);
  EXPECT_EQ(SizeWithin({8, 512 * kGiB}, {.memory = 16 * kGiB}, {}).memory(), 256 * kMiB);
}

TEST(DefaultSize, FitsTheContainer) {
  const Machine machine{64, 64 * kGiB};
  const proto::ClusterSize free = SizeWithin(machine, {}, {});
  EXPECT_EQ(free.workers(), 64U);
  EXPECT_EQ(free.memory(), kDefaultMemory);
  EXPECT_EQ(SizeWithin(machine, {.cores = 3}, {}).workers(), 3U);
  const proto::ClusterSize small = SizeWithin(machine, {.memory = 512 * kMiB}, {});
  EXPECT_EQ(small.workers(), 3U);
  EXPECT_EQ(small.memory(), 80 * kMiB);
}

}  // namespace
}  // namespace faro
