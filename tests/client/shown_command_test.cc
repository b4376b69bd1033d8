#include "client/options/shown_command.h"

#include <gtest/gtest.h>

namespace faro::test {
namespace {

TEST(ShownCommand, QuotesWordsAndKeepsThoseThatOnlyMentionKeys) {
  EXPECT_EQ(ShownCommand({"group", "a b.csv", "--where", "key=7", "--key", "1995", "-D",
                          "stream.num.map.output.key.fields=2", "s3://bucket/a@b"}),
            "faro group 'a b.csv' --where key=7 --key 1995 -D stream.num.map.output.key.fields=2 "
            "s3://bucket/a@b");
}

TEST(ShownCommand, HidesEachKindOfSecret) {
  for (const std::vector<std::string>& words : std::vector<std::vector<std::string>>{
           {"-cmdenv", "ANY=two hunter2"},
           {"-cmdenv=ANY=hunter2"},
           {"-D", "db.password=two hunter2"},
           {"-Dfs.s3a.bucket.logs.secret.key=a&hunter2"},
           {"--spark-conf=spark.hadoop.fs.s3a.session.token=two hunter2"},
           {"--input", "s3://id:a/hunter2@bucket/logs"},
           {"-mapper", "API_KEY='two hunter2' ./map.py"},
           {"-mapper", "./map.py --db-password hunter2"},
           {"--exec", "curl -H 'Authorization: Bearer hunter2' 'http://host/?token=hunter2&a=b'"},
       }) {
    const std::string line = ShownCommand(words);
    EXPECT_EQ(line.find("hunter2"), std::string::npos) << line;
    EXPECT_NE(line.find("***"), std::string::npos) << line;
  }
}

TEST(ShownCommand, CutsALongCommandShort) {
  const std::string line = ShownCommand(std::vector<std::string>(100'000, "input.txt"));
  EXPECT_LT(line.size(), 4200);
  EXPECT_TRUE(line.ends_with("..."));
}

}  // namespace
}  // namespace faro::test
