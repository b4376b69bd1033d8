// Jobs that an earlier release's master left unfinished end as failed, and say what to do.
#include <faro/testing.h>
#include <gmock/gmock.h>

#include "common/protocol/input_file.h"
#include "master/journal.h"
#include "proto/journal.pb.h"

namespace faro {
namespace {

// A journal names its files by path and inode, and no copy of a folder keeps those.
std::string MovedJournal(std::string_view journal, const fs::path& folder) {
  std::string moved(journal.substr(0, JournalHeader().size()));
  for (const std::string_view payload : DecodeJournal(journal, "journal")) {
    proto::JournalRecord record;
    EXPECT_TRUE(record.ParseFromString(std::string(payload)));
    if (record.has_running_as()) record.mutable_running_as()->set_scratch(folder);
    if (record.has_accepted()) {
      proto::AcceptedJob& job = *record.mutable_accepted();
      job.mutable_destination()->set_path(folder / job.spec().output());
      for (proto::InputFile& input : *job.mutable_inputs()) {
        const fs::path path = folder / fs::path(input.path()).filename();
        input = IdentifyInput(path, File::Open(path).Stat());
      }
    }
    moved += EncodeJournalRecord(record.SerializeAsString());
  }
  return moved;
}

TEST(Release01, ItsUnfinishedJobsFailAndSayHowToRunThemAgain) {
  const testing::Sandbox box;
  const fs::path cluster = box.Folder() / "cluster";
  fs::copy(UNFINISHED, cluster, fs::copy_options::recursive);
  fs::permissions(cluster, fs::perms::owner_all);
  for (const char* empty : {"jobs/1/files", "jobs/2/files"})
    fs::create_directories(cluster / empty);
  fs::rename(cluster / "weather.txt", box.Folder() / "weather.txt");
  box.WriteFile("cluster/journal", MovedJournal(box.ReadFile("cluster/journal"), box.Folder()));

  const auto expect_success = [&](testing::Strings words) {
    words.insert(words.end(), {"--cluster", "cluster"});
    const testing::CommandResult result = box.Faro(words);
    EXPECT_EQ(result.status, 0) << result.err;
  };
  expect_success({"cluster", "start", "--owner", std::to_string(::getpid())});
  for (const auto& [job, output] : {std::pair("1", "warmest"), std::pair("2", "years")}) {
    const testing::CommandResult result = box.Faro({"job", "wait", job, "--cluster", "cluster"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, ::testing::HasSubstr("left unfinished by another release"));
    EXPECT_THAT(result.err, ::testing::HasSubstr(std::string("with the output ") + output));
    EXPECT_FALSE(fs::exists(box.Folder() / output));
  }
  expect_success({"cluster", "stop"});
}

}  // namespace
}  // namespace faro
