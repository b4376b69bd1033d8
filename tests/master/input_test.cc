#include <sys/fsuid.h>

#include "common/protocol/task_counts.h"
#include "formats/source.h"
#include "formats/storage/input_stream.h"
#include "master/job/splitter.h"
#include "tests/folder_fixture.h"
#include "tests/sdk/any.h"

namespace faro::test {
namespace {

using Names = std::vector<std::string>;
using testing::AllOf;
using testing::HasSubstr;

class ListingTest : public FolderTest {
 protected:
  ListingTest() { spec_.set_client_folder(folder_); }

  void StoreAll(const Names& names) const {
    for (const std::string& name : names) Store(name);
  }

  Names List(const Names& arguments, size_t most_files = kMaxInputFiles) {
    spec_.mutable_inputs()->Assign(arguments.begin(), arguments.end());
    Names names;
    for (const proto::InputFile& file : ListInputs(spec_, most_files)) {
      names.push_back(fs::path(file.path()).lexically_relative(folder_));
    }
    return names;
  }

  std::string RefusalOf(const Names& arguments, size_t most_files = kMaxInputFiles) {
    return Refusal([&] { List(arguments, most_files); });
  }

  proto::JobSpec spec_;
};

TEST_F(ListingTest, KeepsArgumentsInOrderAndSortsAFolderByBytes) {
  StoreAll({"z", "a", "in/b", "in/é", "in/B", "in/10", "in/9"});
  EXPECT_EQ(List({"z", "in", folder_ / "a", "z"}),
            (Names{"z", "in/10", "in/9", "in/B", "in/b", "in/é", "a", "z"}));
}

TEST_F(ListingTest, NotesWhatAFileWasLike) {
  spec_.add_inputs(Store("a", "12345"));
  const proto::InputFile file = ListInputs(spec_)[0];
  EXPECT_EQ(file.size(), 5);
  EXPECT_EQ(Refusal([&] { ExpectUnchanged(file); }), "");
}

TEST_F(ListingTest, SkipsHiddenNamesUnlessTheyAreGivenInFull) {
  StoreAll({"in/a_", "in/_SUCCESS", "in/.crc", "in/_logs/x", "_in/b"});
  EXPECT_EQ(List({"in"}), Names{"in/a_"});
  EXPECT_EQ(List({"in/*"}), Names{"in/a_"});
  EXPECT_EQ(List({"in/_SUCCESS", "_in", "_in/*"}), (Names{"in/_SUCCESS", "_in/b", "_in/b"}));
}

TEST_F(ListingTest, SkipsHiddenFoldersThatAPatternWithATrailingSlashMatches) {
  StoreAll({"in/day/a", "in/_temporary/a"});
  EXPECT_EQ(List({"in/*/"}), Names{"in/day/a"});
}

TEST_F(ListingTest, ExpandsPatternsInOrderOfName) {
  StoreAll({"b.txt", "a.txt", "c.csv", "d1/x", "d2/x", "d2/y"});
  EXPECT_EQ(List({"*.txt"}), (Names{"a.txt", "b.txt"}));
  EXPECT_EQ(List({"{c,a}.*"}), (Names{"a.txt", "c.csv"}));
  EXPECT_EQ(List({"d?"}), (Names{"d1/x", "d2/x", "d2/y"}));
  EXPECT_EQ(List({folder_ / "d[12]/x"}), (Names{"d1/x", "d2/x"}));
}

TEST_F(ListingTest, ReadsAFileOnceThoughTwoAlternativesOfAPatternMatchIt) {
  StoreAll({"a.txt", "b.txt"});
  EXPECT_EQ(List({"{a*,*.txt}"}), (Names{"a.txt", "b.txt"}));
}

TEST_F(ListingTest, NeverTakesAPathThatExistsForAPattern) {
  StoreAll({"a[1]", "a1", "*", "b\\c"});
  EXPECT_EQ(List({"a[1]", "*", "b\\c"}), (Names{"a[1]", "*", "b\\c"}));
  fs::create_symlink("gone", folder_ / "a?");
  EXPECT_EQ(RefusalOf({"a?"}), "the input a? does not exist");
}

TEST_F(ListingTest, NeverTakesTheClientsFolderForAPattern) {
  StoreAll({"w[1]{x,y}/a", "w1x/b"});
  spec_.set_client_folder(folder_ / "w[1]{x,y}");
  EXPECT_EQ(List({"*"}), Names{"w[1]{x,y}/a"});
}

TEST_F(ListingTest, TakesSpacesAndAnyScriptInNames) {
  const Names names{"my data/a b", "my data/данные", "my data/天気", "my data/\xFF"};
  StoreAll(names);
  EXPECT_EQ(List({"my data"}), names);
  EXPECT_EQ(List({"my d*/*"}), names);
  EXPECT_EQ(List({"my data/天*"}), Names{"my data/天気"});
}

TEST_F(ListingTest, NamesWhatItCannotRead) {
  ASSERT_EQ(::mkfifo((folder_ / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(RefusalOf({"pipe"}), HasSubstr("pipe is a pipe or a device"));
  EXPECT_EQ(RefusalOf({"gone"}), "the input gone does not exist");
  EXPECT_EQ(RefusalOf({"*.txt"}), "no file matches the input *.txt");
}

TEST_F(ListingTest, RefusesAPatternWhoseMatchesMayLieInAFolderThatItCannotRead) {
  StoreAll({"in/open/a", "in/shut/a", "in/file"});
  fs::create_directory(folder_ / "in/empty");
  fs::permissions(folder_ / "in/shut", fs::perms::none);
  const auto user = static_cast<uid_t>(::setfsuid(65534));  // Root may read anything.
  for (const char* pattern : {"in/*/*", "in/*/a", "in/{open,shut}/a"}) {
    EXPECT_THAT(RefusalOf({pattern}), AllOf(HasSubstr("at in/shut"), HasSubstr("denied")));
  }
  EXPECT_EQ(List({"in/[!s]*/a", "in/{open,file,gone}/*"}), Names(2, "in/open/a"));
  ::setfsuid(user);
  fs::permissions(folder_ / "in/shut", fs::perms::owner_all);
}

TEST_F(ListingTest, RefusesAnEmptyArgumentRatherThanReadTheClientsFolder) {
  Store("a");
  EXPECT_THAT(RefusalOf({""}), HasSubstr("empty"));
}

TEST_F(ListingTest, EntersInnerFoldersOnlyWhenAsked) {
  StoreAll({"in/a", "in/b/c", "in/d"});
  EXPECT_THAT(ProblemFrom([&] { List({"in"}); }).hint(), HasSubstr("--recursive"));
  spec_.set_recursive(true);
  EXPECT_EQ(List({"in"}), (Names{"in/a", "in/b/c", "in/d"}));
}

TEST_F(ListingTest, FollowsLinksButRefusesLoops) {
  StoreAll({"in/a/x"});
  spec_.set_recursive(true);
  fs::create_symlink("a", folder_ / "in/b");
  EXPECT_EQ(List({"in"}), (Names{"in/a/x", "in/b/x"}));
  fs::create_symlink("..", folder_ / "in/a/up");
  EXPECT_THAT(RefusalOf({"in"}), HasSubstr("in/a/up links back"));
  fs::create_symlink("self", folder_ / "self");
  EXPECT_THAT(RefusalOf({"self"}), HasSubstr("cannot read the input self"));
}

TEST_F(ListingTest, TakesFilesUpToTheLimitAndNoMore) {
  StoreAll({"in/a", "in/b", "in/c", "in/_SUCCESS"});
  for (const Names& arguments : {Names{"in"}, Names{"in/*"}, Names{"in/a", "in/[bc]"}}) {
    EXPECT_EQ(List(arguments, 3).size(), 3);
    EXPECT_THAT(RefusalOf(arguments, 2), HasSubstr("over the limit of 2 files"));
  }
}

TEST_F(ListingTest, TellsWhichFilesCanBeCutByTheirBytes) {
  spec_.add_inputs(Store("plain", "text\n"));
  spec_.add_inputs(Store("packed.txt", "\x1F\x8B\x08"));
  const InputFiles files = ListInputs(spec_);
  EXPECT_TRUE(IsUncompressed(files[0]));
  EXPECT_FALSE(IsUncompressed(files[1]));
}

InputFiles Files(size_t count, uint64_t size, const std::string& path = "plain") {
  InputFiles files;
  while (count-- > 0) {
    proto::InputFile& file = *files.Add();
    file.set_path(path);
    file.set_size(size);
  }
  return files;
}

bool IsPlain(const proto::InputFile& file) { return file.path() == "plain"; }

InputFiles AnyFiles() {
  InputFiles files;
  for (size_t left = Pick(12); left > 0; --left) {
    files.MergeFrom(Files(1 + Pick(3), Pick(size_t{1} << Pick(27)), Pick(4) ? "plain" : "packed"));
  }
  return files;
}

uint64_t SizeOf(const Split& split, const InputFiles& files) {
  uint64_t size = 0;
  for (const auto& [file, begin, end] : split) size += std::min(end, files[file].size()) - begin;
  return size;
}

RC_GTEST_PROP(Splits, CoverEveryByteOnceInOrderAndCutNoCompressedFile, ()) {
  const InputFiles files = AnyFiles();
  const uint64_t split_size = 16 * kKiB + Pick(size_t{1} << Pick(28));
  int file = 0;
  uint64_t offset = 0;
  for (const Split& split : CutSplits(files, split_size, IsPlain)) {
    RC_ASSERT(!split.empty());
    for (const Piece& piece : split) {
      RC_ASSERT(piece.file == file && piece.begin == offset && piece.end > piece.begin);
      const bool is_last = piece.end == kEndOfFile;
      RC_ASSERT(is_last || (IsPlain(files[file]) && piece.end < files[file].size()));
      offset = is_last ? 0 : piece.end;
      file += is_last ? 1 : 0;
    }
    if (IsPlain(files[split.back().file])) {
      RC_ASSERT(SizeOf(split, files) <= split_size + split_size / 8);
    }
  }
  RC_ASSERT(file == files.size());
}

TEST(Splits, CanBeAsSmallAsAByte) {
  EXPECT_EQ(CutSplits(Files(1, 3), 1, IsPlain),
            (std::vector<Split>{{{0, 0, 1}}, {{0, 1, 2}}, {{0, 2, kEndOfFile}}}));
}

TEST(Splits, PackTenThousandSmallFilesIntoAFewTasksWithoutOpeningThem) {
  const InputFiles files = Files(10'000, 100);
  const auto splits = CutSplits(files, DefaultSplitSize(files, 4), [](const proto::InputFile&) {
    ADD_FAILURE() << "a small file was opened";
    return true;
  });
  ASSERT_EQ(splits.size(), 4);
  for (const Split& split : splits) EXPECT_NEAR(static_cast<double>(split.size()), 2500, 5);
}

TEST(Splits, KeepUpToAThousandFilesSeparateOnRequest) {
  EXPECT_EQ(CutSplits(Files(1000, 10), kGiB, IsPlain, true).size(), 1000);
  EXPECT_EQ(CutSplits(Files(1001, 10), kGiB, IsPlain, true).size(), 1);
}

TEST(Splits, HoldABoundedNumberOfFiles) {
  const auto splits = CutSplits(Files(10'000, 0), kGiB, IsPlain);
  ASSERT_EQ(splits.size(), 3);
  EXPECT_EQ(splits[0].size(), 4096);
}

TEST(Splits, GrowRatherThanBecomeTooMany) {
  EXPECT_THAT(CutSplits(Files(1, 1024 * kGiB), 1, IsPlain).size(),
              AllOf(testing::Gt(99'000), testing::Le(100'000)));
}

TEST(Splits, ByDefaultShareOutEvenlyAmongTheWorkers) {
  for (const uint32_t workers : {1U, 2U, 3U, 7U}) {
    for (const uint64_t size : {100 * kMiB, kGiB, 10 * kGiB + 1}) {
      const InputFiles files = Files(1, size);
      const uint64_t split_size = DefaultSplitSize(files, workers);
      EXPECT_LE(split_size, 64 * kMiB);
      EXPECT_EQ(CutSplits(files, split_size, IsPlain).size() % workers, 0);
    }
  }
  EXPECT_EQ(CutSplits(Files(1, kMiB), DefaultSplitSize(Files(1, kMiB), 8), IsPlain).size(), 1);
}

RC_GTEST_PROP(Sample, IsSmallInOrderAndTakesACompressedFileFromItsStart, ()) {
  const InputFiles files = AnyFiles();
  const Split sample = ChooseSample(files, IsPlain);
  Piece last{-1, 0, 0};
  for (const Piece& piece : sample) {
    RC_ASSERT(piece.file > last.file || (piece.file == last.file && piece.begin >= last.end));
    RC_ASSERT(piece.begin < piece.end);
    RC_ASSERT(piece.begin == 0 ||
              (IsPlain(files[piece.file]) && piece.begin < files[piece.file].size()));
    last = piece;
  }
  RC_ASSERT(SizeOf(sample, files) <= 2 * kMiB);
  const bool has_bytes =
      std::ranges::any_of(files, [](const auto& file) { return file.size() > 0; });
  RC_ASSERT((SizeOf(sample, files) > 0) == has_bytes);
}

TEST(Sample, IsAllOfASmallInput) {
  const InputFiles files = Files(20, 100'000);
  EXPECT_EQ(SizeOf(ChooseSample(files, IsPlain), files), 2'000'000);
}

TEST(Sample, IsSpreadEvenlyOverALargeFileOrManySmallOnes) {
  const Split of_one = ChooseSample(Files(1, kGiB), IsPlain);
  const Split of_many = ChooseSample(Files(25'600, 1000), IsPlain);
  ASSERT_EQ(of_one.size(), 256);
  ASSERT_EQ(of_many.size(), 256);
  for (size_t i = 0; i < 256; ++i) {
    EXPECT_EQ(of_one[i].begin, i * 4 * kMiB);
    EXPECT_EQ(of_many[i].file, i * 100);
  }
}

TEST(DefaultReducers, GrowWithTheInputsSizeUpToTheLimit) {
  for (const auto& [size, reducers] : std::map<uint64_t, int>{{0, 1},
                                                              {16 * kMiB - 1, 1},
                                                              {16 * kMiB, 2},
                                                              {kGiB, 32},
                                                              {100 * kGiB, 100},
                                                              {102'400 * kGiB, kMaxReducers}})
    EXPECT_EQ(DefaultReducers({}, size, 64), reducers) << size;
}

}  // namespace
}  // namespace faro::test
