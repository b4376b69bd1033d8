#include <gmock/gmock.h>

#include "tests/sdk/fake_engine.h"

namespace faro::test {
namespace {

using testing::HasSubstr;

struct Purchase {
  std::string shop;
  int16_t units;
};

// The output, or else the failure.
template <class Key, class Value = Nothing>
std::string Emitted(auto emit) {
  const Outcome outcome =
      RunJob(Job<Key, Value>().Map([&](Line /*line*/, auto& out) { emit(out); }), {.lines = {""}});
  return outcome.fault ? outcome.failure : outcome.parts.at(0);
}

TEST(Emit, KeepsANumberThatFitsANarrowerType) {
  EXPECT_EQ((Emitted<Purchase, int>([](auto& out) {
              out.Emit({"a", size_t{3}}, size_t{4});
              out.Emit(std::tuple("b", 5.0), -6.0);
              out.Emit({.shop = "c", .units = 7}, true);
              out.Emit({{}, 8}, {});
            })),
            "\t8\t0\na\t3\t4\nb\t5\t-6\nc\t7\t1\n");
}

TEST(Emit, RefusesANumberThatDoesNotSurviveWhereverItIs) {
  EXPECT_EQ((Emitted<std::string, int>([](auto& out) { out.Emit("a", 2.5); })),
            "Emit was given 2.5 where the job has an int32_t, which cannot hold it");
  EXPECT_THAT(Emitted<Purchase>([](auto& out) { out.Emit({"a", 2.5}); }), HasSubstr("given 2.5"));
  EXPECT_THAT(Emitted<Purchase>([](auto& out) { out.Emit(std::tuple("a", 40'000)); }),
              HasSubstr("given 40000 where the job has an int16_t"));
  EXPECT_THAT((Emitted<std::pair<int, std::optional<uint8_t>>>(
                  [](auto& out) { out.Emit(std::pair(1, std::optional(-1))); })),
              HasSubstr("given -1 where the job has a uint8_t"));
}

TEST(Emit, KnowsWhichNumbersSurvive) {
  using detail::Survives;
  EXPECT_TRUE(Survives<int64_t>(-0x1p63));
  EXPECT_FALSE(Survives<int64_t>(0x1p63));
  EXPECT_FALSE(Survives<int>(std::nan("")));
  EXPECT_FALSE(Survives<uint64_t>(-1));
  EXPECT_FALSE(Survives<int64_t>(UINT64_MAX));
  EXPECT_FALSE(Survives<bool>(2));
  EXPECT_TRUE(Survives<double>(int64_t{1} << 53));
  EXPECT_FALSE(Survives<double>((int64_t{1} << 53) + 1));
  EXPECT_TRUE(Survives<float>(0.5));
  EXPECT_TRUE(Survives<float>(std::nan("")));
  EXPECT_FALSE(Survives<float>(0.1));
  EXPECT_FALSE(Survives<float>(1e300));
  EXPECT_TRUE(Survives<char>(200));
  EXPECT_TRUE(Survives<uint8_t>('\xe9'));
  EXPECT_FALSE(Survives<char>(256));
}

}  // namespace
}  // namespace faro::test
