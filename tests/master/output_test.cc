#include "master/scratch_folder.h"
#include "master/storage/folder_stage.h"
#include "tests/folder_fixture.h"

namespace faro::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A stage that is dropped without Remove is as a killed master leaves it.
class OutputTest : public FolderTest {
 protected:
  OutputTest() { spec_.set_client_folder(folder_); }

  proto::Destination Inspect(const std::string& output) {
    spec_.set_output(output);
    return InspectLocalDestination(spec_, ListInputs(spec_));
  }

  std::string RefusalOf(const std::string& output) {
    return Refusal([&] { Inspect(output); });
  }

  FolderStage Stage(const std::string& output, const fs::path& claim = {}) {
    return {Inspect(output), claim};
  }

  // A stage that is ready to publish one part, which holds "new".
  FolderStage Assembled(const std::string& output) {
    FolderStage stage = Stage(output);
    Store(stage.AttemptFolder(1) / "part-r-00000", "from an attempt that lost");
    Store(stage.AttemptFolder(2) / "part-r-00000", "new");
    stage.Assemble({{{2, 1}}}, false, [] {});
    return stage;
  }

  std::string PartOf(const std::string& output) const {
    return ReadFile(folder_ / output / "part-r-00000");
  }

  proto::JobSpec spec_;
};

TEST_F(OutputTest, AppearsWholeAndOnlyWhenPublished) {
  FolderStage stage = Assembled("a/b/out/");
  EXPECT_FALSE(fs::exists(folder_ / "a/b/out"));
  stage.Publish(true);
  stage.Remove();
  EXPECT_THAT(NamesIn("a/b"), ElementsAre("out"));
  EXPECT_THAT(NamesIn("a/b/out"), ElementsAre("_SUCCESS", "part-r-00000"));
  EXPECT_EQ(PartOf("a/b/out"), "new");
}

TEST_F(OutputTest, MayHaveTheLongestNameThatAFolderCan) {
  const std::string name(255, 'n');
  Assembled(name).Publish(false);
  EXPECT_EQ(PartOf(name), "new");
}

TEST_F(OutputTest, LeavesNothingWhenItIsGivenUp) {
  fs::create_directory(folder_ / "a");
  Assembled("a/b/c/out").Remove();
  EXPECT_THAT(NamesIn("a"), IsEmpty());
}

TEST_F(OutputTest, CannotBeAssembledWithoutEveryPart) {
  FolderStage stage = Stage("out");
  EXPECT_THAT(Refusal([&] { stage.Assemble({{{1, 1}}}, false, [] {}); }),
              HasSubstr("cannot commit"));
}

TEST_F(OutputTest, RefusesWhatExistsAlready) {
  fs::create_directory(folder_ / "out");
  EXPECT_EQ(RefusalOf("out"), "the output folder out already exists");
  spec_.set_overwrite(true);
  Store("file");
  EXPECT_THAT(RefusalOf("file"), HasSubstr("is not a folder"));
  EXPECT_THAT(RefusalOf("file/out"), HasSubstr("file/out"));
}

TEST_F(OutputTest, NeverReplacesAFolderThatAppearedMeanwhile) {
  for (const bool overwrite : {false, true}) {
    spec_.set_overwrite(overwrite);
    FolderStage stage = Assembled("out");
    fs::create_directory(folder_ / "out");
    EXPECT_THAT(Refusal([&] { stage.Publish(false); }), HasSubstr("appeared while the job ran"));
    stage.Remove();
    EXPECT_THAT(NamesIn("out"), IsEmpty());
    fs::remove(folder_ / "out");
  }
}

class OverwriteTest : public OutputTest {
 protected:
  OverwriteTest() {
    spec_.set_overwrite(true);
    Store("out/part-r-00000", "old");
  }
};

TEST_F(OverwriteTest, ExchangesTheWholeFolderAfterSuccess) {
  for (const char* name : {"_SUCCESS", "part-00001", "part-m-00002.gz", "part-r-123456"}) {
    Store(fs::path("out") / name);
  }
  FolderStage stage = Assembled("out");
  EXPECT_EQ(PartOf("out"), "old");
  stage.Publish(false);
  stage.Remove();
  EXPECT_EQ(PartOf("out"), "new");
  EXPECT_THAT(NamesIn("out"), ElementsAre("_SUCCESS", "part-r-00000"));
  EXPECT_THAT(NamesIn(), ElementsAre("out"));
}

TEST_F(OverwriteTest, KeepsTheOldOutputAfterFailure) {
  Assembled("out").Remove();
  EXPECT_EQ(PartOf("out"), "old");
}

TEST_F(OverwriteTest, ReplacesTheFolderThatALinkNamesAndKeepsTheLink) {
  fs::create_symlink("out", folder_ / "link");
  Assembled("link").Publish(false);
  EXPECT_TRUE(fs::is_symlink(folder_ / "link"));
  EXPECT_EQ(PartOf("out"), "new");
}

TEST_F(OverwriteTest, RefusesAFolderWithAnythingThatNoJobWrote) {
  for (const std::string name : {"notes", ".git", "part-1", "part-r-00001.txt", "12345"}) {
    const fs::path stray = Store("out/" + name);
    EXPECT_THAT(RefusalOf("out"), HasSubstr(name + ", which no job wrote"));
    fs::remove(stray);
  }
  fs::create_symlink("part-r-00000", folder_ / "out/part-r-00001");
  EXPECT_THAT(RefusalOf("out"), HasSubstr("which no job wrote"));
  Store("other/part-r-00000/inner");
  EXPECT_THAT(RefusalOf("other"), HasSubstr("which no job wrote"));
}

TEST_F(OverwriteTest, RefusesAFolderThatHoldsAnInputByAnyPath) {
  fs::create_symlink("out/part-r-00000", folder_ / "link");
  for (const char* input : {"out", "out/../out/part-*", "link"}) {
    spec_.clear_inputs();
    spec_.add_inputs(input);
    EXPECT_THAT(RefusalOf("out"), HasSubstr("it holds the input")) << input;
  }
}

TEST_F(OverwriteTest, AllowsAnInputThatIsAHardLinkFromElsewhere) {
  fs::create_hard_link(folder_ / "out/part-r-00000", folder_ / "input");
  spec_.add_inputs("input");
  EXPECT_EQ(RefusalOf("out"), "");
}

TEST_F(OverwriteTest, RefusesAFileThatWasAddedWhileTheJobRan) {
  FolderStage stage = Assembled("out");
  Store("out/notes");
  EXPECT_THAT(Refusal([&] { stage.Publish(false); }), HasSubstr("notes, which no job wrote"));
  stage.Remove();
  EXPECT_THAT(NamesIn("out"), ElementsAre("notes", "part-r-00000"));
}

TEST_F(OverwriteTest, RefusesAnotherFolderThatTookTheOldOnesPlace) {
  FolderStage stage = Assembled("out");
  fs::rename(folder_ / "out", folder_ / "moved");
  Store("out/part-r-00000", "another's");
  EXPECT_THAT(Refusal([&] { stage.Publish(false); }), HasSubstr("appeared while the job ran"));
  EXPECT_EQ(PartOf("out"), "another's");
}

TEST_F(OverwriteTest, RefusesAnotherFolderThatCouldReuseTheOldOnesInode) {
  FolderStage stage = Assembled("out");
  RemoveTree(folder_ / "out");
  Store("out/part-r-00000", "another's");
  EXPECT_THAT(Refusal([&] { stage.Publish(false); }), HasSubstr("appeared while the job ran"));
  EXPECT_EQ(PartOf("out"), "another's");
}

TEST_F(OutputTest, RefusesASecondJobWithoutHarmingTheFirst) {
  FolderStage first = Assembled("out");
  EXPECT_THAT(Refusal([&] { Stage("./out/"); }), HasSubstr("another job is writing"));
  first.Publish(false);
  EXPECT_EQ(PartOf("out"), "new");
}

TEST_F(OutputTest, StaysWithAnUnfinishedJobThatNoProcessRuns) {
  const fs::path claim = Store("cluster/jobs/1");
  Stage("out", claim);
  EXPECT_THAT(Refusal([&] { Stage("out"); }),
              HasSubstr((folder_ / "cluster has claimed").string()));
  EXPECT_THAT(Refusal([&] { Stage("out", Store("cluster/jobs/2")); }), HasSubstr("has claimed"));
  EXPECT_EQ(Refusal([&] { Stage("out", claim); }), "");
  fs::remove(claim);
  EXPECT_EQ(Refusal([&] { Stage("out"); }), "");
}

TEST_F(OutputTest, TakesNothingOverFromAnAbandonedStage) {
  const fs::path stale = Assembled("out").AttemptFolder(1);
  FolderStage stage = Stage("out");
  EXPECT_FALSE(fs::exists(stale.parent_path()));
  stage.Assemble({}, false, [] {});
  stage.Publish(false);
  EXPECT_THAT(NamesIn("out"), ElementsAre("_SUCCESS"));
}

TEST_F(OutputTest, SweepsOnlyAbandonedStagesBesideIt) {
  const FolderStage held = Stage("held");
  const fs::path claimed = Stage("claimed", Store("cluster/jobs/1")).Folder();
  const fs::path unrelated = Store("visible.faro-stage/file");
  const fs::path hidden = Store(".hidden/file");
  fs::create_symlink(".hidden", folder_ / ".link.faro-stage");
  const fs::path abandoned = Assembled("abandoned").Folder();
  ASSERT_TRUE(fs::exists(abandoned));

  Stage("out");
  EXPECT_FALSE(fs::exists(abandoned));
  for (const fs::path& kept : {held.Folder(), claimed, unrelated, hidden}) {
    EXPECT_TRUE(fs::exists(kept)) << kept;
  }
}

using ScratchTest = OutputTest;

TEST_F(ScratchTest, IsPrivateAndGoesWithItsOwner) {
  {
    const ScratchFolder scratch(folder_ / "new/root");
    EXPECT_EQ(fs::status(scratch.Path()).permissions(), fs::perms::owner_all);
    Store(scratch.Path() / "worker/spill-0");
  }
  EXPECT_THAT(NamesIn("new/root"), IsEmpty());
}

TEST_F(ScratchTest, NamesTheFlagWhenItsRootCannotBeUsed) {
  const fs::path file = Store("file");
  const proto::Problem problem = ProblemFrom([&] { const ScratchFolder scratch(file); });
  EXPECT_THAT(problem.message(), HasSubstr(file.string()));
  EXPECT_THAT(problem.hint(), HasSubstr("--scratch"));
}

TEST_F(ScratchTest, SaysWhatToDoOnceSomethingHasRemovedIt) {
  const ScratchFolder scratch(folder_);
  RemoveTree(scratch.Path());
  EXPECT_THAT(ProblemFrom([&] { scratch.NoteStage(1, "stage"); }).hint(),
              HasSubstr("start it again"));
}

TEST_F(ScratchTest, SweepsOnlyTheFoldersOfDeadClusters) {
  const ScratchFolder live(folder_);
  const fs::path dead = Store("faro-scratch-0123456789abcdef/spill-0").parent_path();
  const std::vector<fs::path> kept{Store(live.Path() / "spill-0"), Store("faro-scratch-mine/file"),
                                   Store("faro-scratch-0123456789abcdeX/file"), Store("data/file")};
  fs::create_symlink("data", folder_ / "faro-scratch-0000000000000000");
  SweepScratch(folder_);
  EXPECT_FALSE(fs::exists(dead));
  for (const fs::path& path : kept) EXPECT_TRUE(fs::exists(path)) << path;
}

TEST_F(ScratchTest, SweepsTheStagesThatADeadClusterAbandoned) {
  const FolderStage held = Stage("a/out");
  const std::vector<fs::path> kept{held.Folder(), Stage("b/out", Store("claim")).Folder(),
                                   Store("data/file").parent_path()};
  const fs::path abandoned = Assembled("c/out").Folder();
  const fs::path forgotten = Assembled("d/out").Folder();
  const ScratchFolder scratch(folder_ / "live");
  JobId job = 0;
  for (const fs::path& stage : kept) scratch.NoteStage(++job, stage);
  scratch.NoteStage(++job, abandoned);
  scratch.NoteStage(++job, forgotten);
  scratch.ForgetStage(job);
  // A copy has no lock, like the folder of a cluster that was killed.
  fs::copy(folder_ / "live", folder_ / "dead",
           fs::copy_options::recursive | fs::copy_options::copy_symlinks);

  SweepScratch(folder_ / "dead");
  EXPECT_THAT(NamesIn("dead"), IsEmpty());
  EXPECT_FALSE(fs::exists(abandoned));
  EXPECT_TRUE(fs::exists(forgotten));
  for (const fs::path& path : kept) EXPECT_TRUE(fs::exists(path)) << path;
}

}  // namespace
}  // namespace faro::test
