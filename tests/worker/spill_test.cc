#include "common/protocol/task_counts.h"
#include "tests/folder_fixture.h"
#include "tests/sdk/any.h"
#include "tests/worker/records.h"
#include "worker/sort/run_merger.h"
#include "worker/spill/spill_writer.h"

namespace faro::test {
namespace {

using testing::HasSubstr;

// Returns the size of the largest block. The items are in order of partition.
uint32_t WriteSpill(const fs::path& path, const Items& items, uint32_t partitions,
                    RecordShape shape = {}) {
  RemoveTree(path);
  SpillWriter writer(path, partitions, shape);
  const Packed packed(items);
  for (size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    const uint16_t partition = items[begin].partition;
    if (begin == 0 || items[begin - 1].partition != partition) writer.StartPartition(partition);
    while (end < std::min(items.size(), begin + 100) && items[end].partition == partition) ++end;
    writer.Put(packed.AsRecords().subspan(begin, end - begin), nullptr);
  }
  writer.Finish();
  EXPECT_EQ(writer.RecordCount(), items.size());
  return writer.LargestBlock();
}

class SpillTest : public FolderTest {
 protected:
  void Write(const Items& items, uint32_t partitions, RecordShape shape = {}) {
    partitions_ = partitions;
    shape_ = shape;
    largest_block_ = WriteSpill(path_, items, partitions, shape);
  }

  // Reads every partition into `got_`, with the least buffer that is allowed.
  void Read() {
    got_.clear();
    const auto file = std::make_shared<File>(File::Open(path_));
    std::vector<char> buffer(largest_block_ + raw::kPadding);
    for (uint32_t partition = 0; partition < partitions_; ++partition) {
      SegmentReader reader(OpenLocalSegment(file, partition), partition, shape_, buffer);
      Drain(reader, partition, got_);
    }
  }

  // Whether reading `bytes` fails by the file's name, having yielded only true records.
  bool Refuses(std::string_view bytes, const Items& written) {
    Store(path_, bytes);
    return Refusal([&] { Read(); }).find(path_) != std::string::npos &&
           std::ranges::mismatch(got_, written).in1 == got_.end();
  }

  const fs::path path_ = folder_ / "spill";
  uint32_t partitions_ = 0;
  RecordShape shape_;
  uint32_t largest_block_ = 0;
  Items got_;
};

RC_GTEST_FIXTURE_PROP(SpillTest, ReadsBackRecordsOfAnyShape, ()) {
  const auto any_size = [] {
    return Pick(2) == 0 ? raw::kVariableSize : std::array<uint32_t, 4>{0, 1, 33, 700}[Pick(4)];
  };
  const RecordShape shape{any_size(), any_size()};
  const auto partitions = static_cast<uint32_t>(1 + Pick(Pick(2) == 0 ? 3 : 300));
  std::mt19937_64 random(AnyBits());
  Items items = TestOrder(TestOrder::kBytes).Sorted(RandomItems(random, Pick(800), partitions));
  for (Item& item : items) {
    if (shape.key_size != raw::kVariableSize) item.key.resize(shape.key_size, 'k');
    if (shape.value_size != raw::kVariableSize) item.value.resize(shape.value_size, 'v');
  }
  if (Pick(3) == 0) items = WithRepeats(random, items);
  Write(items, partitions, shape);
  Read();
  RC_ASSERT(got_ == items);
  RC_ASSERT(largest_block_ <= kBlockSize);
}

TEST_F(SpillTest, StoresARepeatedRecordWithItsCount) {
  const Items items(10'000, {0, std::string(100, 'k'), "v"});
  Write(items, 1);
  Read();
  EXPECT_EQ(got_, items);
  EXPECT_LT(fs::file_size(path_), 2 * items.size());
}

TEST_F(SpillTest, ReadsBackRecordsAroundTheSizeOfABlockAndFarAbove) {
  Items items;
  for (size_t size = kBlockSize - 40; size < kBlockSize + 2; ++size) {
    items.push_back({0, std::string(size, 'k'), ""});
    items.push_back({0, "", std::string(size % 3, 'v')});
  }
  for (const size_t size : {127U, 128U, 16'383U, 16'384U, 400'000U, 2'097'152U, 1U}) {
    items.push_back({1, std::string(size, 'k'), std::string(size, 'v')});
  }
  Write(items, 2);
  Read();
  EXPECT_EQ(got_, items);
}

TEST_F(SpillTest, RefusesEveryFlippedBitAndEveryTruncation) {
  for (const Items& items : {Items{{0, "a", "1"}, {0, "bb", ""}, {2, "", "333"}}, Items{}}) {
    Write(items, 4);
    const std::string whole = ReadFile(path_);
    for (size_t at = 0; at < whole.size(); ++at) {
      EXPECT_TRUE(Refuses(whole.substr(0, at), items)) << "cut at " << at;
      for (int bit = 0; bit < 8; ++bit) {
        std::string damaged = whole;
        damaged[at] = static_cast<char>(damaged[at] ^ 1 << bit);
        EXPECT_TRUE(Refuses(damaged, items)) << "bit " << bit << " of byte " << at;
      }
    }
  }
}

// One partition, in three blocks of one size.
class ThreeBlockTest : public SpillTest {
 protected:
  ThreeBlockTest() {
    for (const char byte : {'a', 'b', 'c'}) items_.push_back({0, std::string(40'000, byte), ""});
    Write(items_, 1);
    whole_ = ReadFile(path_);
  }

  size_t BlockStart(size_t block) const { return IndexEntryOffset(1) + block * largest_block_; }
  std::string Block(size_t block) const { return whole_.substr(BlockStart(block), largest_block_); }

  Items items_;
  std::string whole_;
};

TEST_F(ThreeBlockTest, RefusesDamageToAnyBlock) {
  for (size_t block = 0; block < 3; ++block) {
    EXPECT_TRUE(Refuses(whole_.substr(0, BlockStart(block)), items_));
    for (const size_t at : {0U, 8U, 9U, 11U, 12U, 16U, 20'000U, largest_block_ - 1}) {
      std::string damaged = whole_;
      damaged[BlockStart(block) + at] ^= 1;
      EXPECT_TRUE(Refuses(damaged, items_)) << "byte " << at << " of block " << block;
      EXPECT_EQ(got_.size(), block);
    }
  }
}

TEST_F(ThreeBlockTest, RefusesSoundBlocksInTheWrongPlace) {
  const std::string front = whole_.substr(0, BlockStart(1));
  EXPECT_FALSE(Refuses(front + Block(1) + Block(2), items_));
  EXPECT_TRUE(Refuses(front + Block(2) + Block(1), items_));
  EXPECT_TRUE(Refuses(front + Block(1) + Block(1), items_));
}

TEST_F(ThreeBlockTest, RefusesAFileThatIsCutWhileItIsRead) {
  std::vector<char> buffer(largest_block_ + raw::kPadding);
  SegmentReader reader(OpenLocalSegment(std::make_shared<File>(File::Open(path_)), 0), 0, {},
                       buffer);
  EXPECT_EQ(reader.Next().size(), 1);
  fs::resize_file(path_, BlockStart(1));
  EXPECT_THAT(Refusal([&] { reader.Next(); }), HasSubstr("truncated"));
}

TEST_F(SpillTest, RefusesRecordsThatDoNotFillTheirBlockExactly) {
  Write({{0, "abcd", ""}, {0, "efgh", ""}}, 1, {4, 0});
  shape_ = {5, 0};
  EXPECT_THAT(Refusal([&] { Read(); }), HasSubstr("a record overruns its block"));
  shape_ = {3, 0};
  EXPECT_THAT(Refusal([&] { Read(); }), HasSubstr("a block is longer than its records"));
}

// One task's merge of runs: its own, or those of other tasks.
class Merging {
 public:
  Merging(const fs::path& folder, TestOrder::By by, uint32_t partitions, size_t memory = kMiB)
      : order(by), folder_(folder), partitions_(partitions), memory_(memory), own_(folder / "own") {
    RemoveTree(folder / "own");
  }

  void AddOwn(const Items& items) {
    const uint32_t number = own_.NewSpill();
    runs_.push_back({number, WriteSpill(own_.PathOf(number), order.Sorted(items), partitions_)});
    all_.insert(all_.end(), items.begin(), items.end());
  }

  // Of the items, only those of kFetched are this task's, as its partition 0.
  void AddFetched(const Items& items) {
    const auto number = static_cast<uint32_t>(runs_.size());
    const uint32_t largest = WriteSpill(SpillPath(folder_, number), order.Sorted(items), 3);
    runs_.push_back({.number = number, .largest_block = largest, .port = 1});
    for (const Item& item : items) {
      if (item.partition == kFetched) all_.push_back({0, item.key, item.value});
    }
  }

  Items Merged(size_t most) {
    const auto fetch = [this](const Run& run) {
      return OpenLocalSegment(std::make_shared<File>(File::Open(SpillPath(folder_, run.number))),
                              kFetched);
    };
    RunMerger merger({.order = order,
                      .memory = {memory_.Data(), memory_.Capacity()},
                      .folder = own_,
                      .partitions = partitions_,
                      .fetch = fetch,
                      .fetched_partition = kFetched,
                      .on_spilled = [this](size_t records) { spilled += records; }});
    runs_ = merger.Shrink(runs_, most);
    Items items;
    for (uint32_t partition = 0; partition < partitions_; ++partition) {
      Drain(*merger.Open(runs_, partition), partition, items);
    }
    return items;
  }

  Items Expected() const { return order.Sorted(all_); }
  size_t RunCount() const { return runs_.size(); }

  TestOrder order;
  size_t spilled = 0;

 private:
  static constexpr uint32_t kFetched = 1;

  fs::path folder_;
  uint32_t partitions_;
  detail::PaddedBuffer memory_;
  SpillFolder own_;
  std::vector<Run> runs_;
  Items all_;
};

using RunMergerTest = FolderTest;

RC_GTEST_FIXTURE_PROP(RunMergerTest, EqualsAStableSortInAnyNumberOfPasses, ()) {
  const bool fetches = Pick(2) == 0;
  const auto partitions = static_cast<uint32_t>(fetches ? 1 : 1 + Pick(4));
  Merging merging(folder_, Pick(2) == 0 ? TestOrder::kBytes : TestOrder::kLength, partitions);
  std::mt19937_64 random(AnyBits());
  std::vector<Items> runs(1 + Pick(30));
  for (Item& item : RandomItems(random, Pick(500), fetches ? 3 : partitions)) {
    if (random() % 200 == 0) item.value.resize(random() % (500 * kKiB), 'v');
    runs[random() % runs.size()].push_back(std::move(item));
  }
  if (Pick(4) == 0) {
    for (Items& run : runs) {
      std::erase_if(run, [](const Item& item) { return item.value.size() > kKiB; });
      run = WithRepeats(random, run);
    }
  }
  for (const Items& run : runs) fetches ? merging.AddFetched(run) : merging.AddOwn(run);

  const size_t most = 1 + Pick(10);
  RC_ASSERT(merging.Merged(most) == merging.Expected());
  RC_ASSERT(merging.RunCount() <= most);
  if (!fetches) RC_ASSERT(NamesIn("own").size() == merging.RunCount());
}

TEST_F(RunMergerTest, GivesNothingForNoRuns) {
  EXPECT_EQ(Merging(folder_, TestOrder::kBytes, 1).Merged(1), Items{});
}

TEST_F(RunMergerTest, MergesNoMoreThanItMust) {
  for (const auto& [most, spilled] : {std::pair{6U, 0U}, {5U, 2U}, {3U, 4U}, {1U, 6U}}) {
    Merging merging(folder_, TestOrder::kBytes, 1);
    for (int run = 0; run < 6; ++run) merging.AddOwn({{0, "key", std::to_string(run)}});
    EXPECT_EQ(merging.Merged(most), merging.Expected());
    EXPECT_EQ(merging.spilled, spilled);
  }
}

TEST_F(RunMergerTest, MergesHugeRecordsTwoRunsAtATime) {
  Merging merging(folder_, TestOrder::kBytes, 1);
  for (int run = 0; run < 9; ++run) {
    const std::string value = std::to_string(run);
    merging.AddOwn({{0, std::string(500 * kKiB, 'k'), value}, {0, "a", value}, {0, "z", value}});
  }
  EXPECT_EQ(merging.Merged(kMostMergedRuns), merging.Expected());
  EXPECT_EQ(merging.order.WidestMerge(), 2);
}

TEST_F(RunMergerTest, FailsRatherThanLoopsWhenTwoRunsDoNotFit) {
  Merging merging(folder_, TestOrder::kBytes, 1);
  for (int run = 0; run < 2; ++run) merging.AddOwn({{0, std::string(600 * kKiB, 'k'), ""}});
  EXPECT_THAT(Refusal([&] { merging.Merged(2); }), HasSubstr("no room for two runs"));
}

TEST_F(RunMergerTest, OpensABoundedNumberOfRunsHoweverMuchMemoryItHas) {
  Merging merging(folder_, TestOrder::kBytes, 1, 64 * kMiB);
  for (int run = 0; run < 600; ++run) merging.AddOwn({{0, "key", std::to_string(run)}});
  EXPECT_EQ(merging.Merged(kMostMergedRuns), merging.Expected());
  EXPECT_EQ(merging.order.WidestMerge(), kMostMergedRuns);
}

}  // namespace
}  // namespace faro::test
