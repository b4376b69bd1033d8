// Shipping a command's files, starting it, and explaining and repeating its failures.
#include <archive.h>
#include <archive_entry.h>
#include <faro/raw/host.h>
#include <sys/wait.h>

#include <csignal>

#include "jobs/streaming/command_text.h"
#include "jobs/streaming/launch.h"
#include "jobs/streaming/shipping.h"
#include "tests/folder_fixture.h"

namespace faro::streaming {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Entry {
  enum class Kind : uint8_t { kFile, kProgram, kLink, kHardLink };

  std::string name;
  std::string content;  // Or the target of a link.
  Kind kind = Kind::kFile;
};
using enum Entry::Kind;

// The message and the hint of the failure that `action` throws, if it does.
template <class Action>
std::string FailureOf(const Action& action) {
  try {
    action();
  } catch (const Error& failure) {
    return std::string(failure.what()) + "\n" + failure.hint;
  }
  return {};
}

class Command : public test::FolderTest {
 protected:
  Command() {
    config_.client_folder = client_;
    config_.mapper.role = "mapper";
    config_.reducer.role = "reducer";
    fs::create_directory(client_);
    fs::create_directory(side_);
  }

  void Ship(const fs::path& path, std::string_view bytes, std::string name = {}) {
    if (name.empty()) name = path.filename();
    config_.shipped.push_back({name, Store(client_ / path, bytes)});
    Store(side_ / name, bytes);
  }

  // Ships it as `lib`, in place of everything else.
  void ShipArchive(const std::vector<Entry>& entries, const std::string& file = "lib.tgz") {
    archive* writer = archive_write_new();
    archive_write_set_format_filter_by_ext(writer, file.c_str());
    ASSERT_EQ(archive_write_open_filename(writer, (client_ / file).c_str()), ARCHIVE_OK);
    for (const auto& [name, content, kind] : entries) {
      archive_entry* header = archive_entry_new();
      const bool is_file = kind == kFile || kind == kProgram;
      archive_entry_set_pathname(header, name.c_str());
      archive_entry_set_filetype(header, kind == kLink ? AE_IFLNK : AE_IFREG);
      archive_entry_set_perm(header, kind == kProgram ? 0755 : 0644);
      archive_entry_set_size(header, is_file ? std::ssize(content) : 0);
      if (kind == kLink) archive_entry_set_symlink(header, content.c_str());
      if (kind == kHardLink) archive_entry_set_hardlink(header, content.c_str());
      EXPECT_GE(archive_write_header(writer, header), ARCHIVE_WARN);
      if (is_file) archive_write_data(writer, content.data(), content.size());
      archive_entry_free(header);
    }
    archive_write_free(writer);
    RemoveTree(side_);
    Store(side_ / ArchiveName("lib"), Peek(client_ / file));
    config_.shipped = {{"lib", client_ / file, true}};
  }

  Launch Prepare(const std::string& command) {
    config_.mapper.command = command;
    PrepareShipped(config_, side_);
    work_.emplace(config_, side_, folder_ / "tasks/1");
    return PrepareLaunch(config_, config_.mapper, work_->Path(), "/usr/bin:/bin");
  }

  std::string WhyNot(const std::string& command) {
    return FailureOf([&] { Prepare(command); });
  }

  std::string Advice(const std::string& command, int status, int signal = 0) {
    const Launch launch = Prepare(command);
    return AdviseOnExit(config_, config_.mapper, launch, W_EXITCODE(status, signal));
  }

  // What sh prints for `script`, on stdout and stderr.
  std::string Shell(const std::string& script) const {
    const std::string line = "cd " + ShellQuote(folder_.native()) + " && TMPDIR=$PWD sh " +
                             Store("script", script).filename().native() + " >printed 2>&1";
    EXPECT_NE(std::system(line.c_str()), -1);
    return Peek(folder_ / "printed");
  }

  std::string Repeat(const std::string& command, std::string_view input,
                     FedRange fed = {.whole_file = true}) {
    config_.mapper.command = command;
    if (fed.path.empty()) fed.path = Store(client_ / "-in put", input);
    return Shell(ReproduceMapper(config_, properties_, fed));
  }

  const fs::path client_ = folder_ / "user's $folder";
  const fs::path side_ = folder_ / "side";
  Config config_;
  Properties properties_;
  std::optional<WorkFolder> work_;
};

TEST(CommandWords, EndAtSpacesAndAtEveryQuote) {
  EXPECT_THAT(CommandWords(R"( a'b c'd  "it's" '' \$x *)"),
              ElementsAre("a", "b c", "d", "it's", "\\$x", "*"));
  EXPECT_THAT(CommandWords("a\tb 'open end"), ElementsAre("a\tb", "open end"));
  EXPECT_THAT(CommandWords("  "), IsEmpty());
}

TEST_F(Command, IsSoughtInTheTaskFolderAndThenOnThePath) {
  Ship("src/cat", "#!/usr/bin/env -S sh -e\n");
  EXPECT_EQ(Prepare("cat -u").program, "./cat");
  EXPECT_EQ(Prepare("src/cat").program, "./cat");
  EXPECT_EQ(Prepare("env").program, "/usr/bin/env");
  EXPECT_EQ(fs::status(client_ / "src/cat").permissions() & fs::perms::owner_exec, fs::perms::none);
}

TEST_F(Command, WithoutAShebangGoesToTheShellUnlessItIsInAnotherLanguage) {
  Ship("plain", "cat\n");
  Ship("map.py", "import sys\n");
  Ship("marked.py", "\xef\xbb\xbf#!/bin/sh\n");
  Ship("foreign", std::string("MZ\0\0", 4));
  const Launch launch = Prepare("plain x");
  EXPECT_EQ(launch.program, "/bin/sh");
  EXPECT_THAT(launch.words, ElementsAre("/bin/sh", "./plain", "x"));
  EXPECT_THAT(launch.caveat, HasSubstr("no #! line"));
  EXPECT_THAT(WhyNot("map.py"), AllOf(HasSubstr("no #! line"), HasSubstr("'python3 map.py'")));
  EXPECT_THAT(WhyNot("marked.py"), HasSubstr("byte order mark"));
  EXPECT_THAT(WhyNot("foreign"), HasSubstr("neither a script nor a Linux program"));
}

TEST_F(Command, ThatIsAbsentIsToldFromOneThatWasNotShipped) {
  Store(client_ / "forgotten.sh");
  EXPECT_THAT(WhyNot("no-such-program"), HasSubstr("no-such-program was not found"));
  EXPECT_THAT(WhyNot("./forgotten.sh"),
              AllOf(HasSubstr("not shipped"), HasSubstr("-files forgotten.sh")));
  EXPECT_THAT(WhyNot("LC_ALL=C sort"), HasSubstr("-cmdenv"));
  EXPECT_THAT(WhyNot("''"), HasSubstr("is empty"));
}

TEST_F(Command, WithABadShebangIsToldWhatIsWrongWithIt) {
  Ship("direct", "#!/bin/sh\r\n");
  Ship("via-env", "#!/usr/bin/env sh\r\n");
  Ship("moved", "#! /opt/nowhere/sh -e\n");
  Ship("unknown", "#!/usr/bin/env no-such-language\n");
  Ship("flagged", "#!/usr/bin/env sh -e\n");
  EXPECT_THAT(WhyNot("direct"), HasSubstr("carriage return"));
  EXPECT_THAT(WhyNot("via-env"), HasSubstr("carriage return"));
  EXPECT_THAT(WhyNot("moved"),
              AllOf(HasSubstr("interpreter /opt/nowhere/sh,"), HasSubstr("machine has /")));
  EXPECT_THAT(WhyNot("unknown"), HasSubstr("interpreter no-such-language,"));
  EXPECT_THAT(WhyNot("flagged"), HasSubstr("#!/usr/bin/env -S sh -e"));
}

TEST_F(Command, WithShellSyntaxIsAdvisedToUseAShell) {
  EXPECT_THAT(Advice("cat | sort", 1), HasSubstr(R"(-mapper 'sh -c "cat | sort"')"));
  for (const char* command :
       {"cat 2>log", "cat -u|sort", "cat a; cat", "cat && cat", "cat $HOME"}) {
    EXPECT_THAT(Advice(command, 1), HasSubstr("no shell")) << command;
  }
  for (const char* command : {"sh -c 'cat | sort'", "cut -d| -f1", "sed s/a$//;s/b//"}) {
    EXPECT_EQ(Advice(command, 1), "") << command;
  }
}

TEST_F(Command, IsAdvisedByItsStatusOrSignal) {
  EXPECT_THAT(Advice("grep x", 1), HasSubstr("'sh -c \"grep x || test $? = 1\"'"));
  EXPECT_THAT(Advice("sh -c 'cat | grep x'", 1), HasSubstr("no line matches"));
  EXPECT_EQ(Advice("grep x", 2), "");
  EXPECT_THAT(Advice("sh", 126), HasSubstr("may not be executed"));
  EXPECT_THAT(Advice("sh", 127), HasSubstr("was not found"));
  EXPECT_THAT(Advice("sh", 128 + SIGSEGV), HasSubstr("crashed"));
  EXPECT_THAT(Advice("sh", 0, SIGKILL), HasSubstr("memory"));
}

TEST_F(Command, IsAdvisedOfFilesThatWereNotShippedAndOfWindowsLineEndings) {
  Store(client_ / "stop.txt");
  Store(client_ / "helper.py");
  Ship("opens.py", "open('stop.txt')\n");
  Ship("imports.py", "from helper import x\n");
  Ship("fine.py", "# See stop.txt\r\nopen('opens.py')\r\n");
  Ship("dos.sh", "cat\r\n");
  for (const char* command : {"cat stop.txt", "cat --from=stop.txt", "env opens.py"}) {
    EXPECT_THAT(Advice(command, 2), HasSubstr("-files stop.txt")) << command;
  }
  EXPECT_THAT(Advice("env imports.py", 1), HasSubstr("-files helper.py"));
  EXPECT_EQ(Advice("env fine.py", 1), "");
  EXPECT_THAT(Advice("sh dos.sh", 127), HasSubstr("Windows line endings"));
}

TEST_F(Command, IsRepeatedOnTheLinesThatItWasFed) {
  EXPECT_EQ(Repeat("cat", "a\nb\nc\n", {.begin = 2, .end = 4}), "b\n");
  EXPECT_EQ(Repeat("cat", "a\nunended"), "a\nunended\n");
  EXPECT_EQ(Repeat("cat", ""), "");
  const std::string mixed = std::string(kUtf8Bom) + "a\r\nb\r\r\nc";
  EXPECT_EQ(Repeat("cat", mixed, {.whole_file = true, .has_cr = true}), "a\nb\n\nc\n");

  config_.mapper_gets_key = true;
  config_.mapper.input_separator = "$";
  EXPECT_EQ(Repeat("cat", mixed, {.whole_file = true, .has_cr = true}), "0$a\n6$b\n8$\n10$c\n");
  Store("packed", "a\nb\nc\n");
  Shell("gzip packed");
  EXPECT_EQ(Repeat("cat", "", {folder_ / "packed.gz", "gzip", 2, 6}), "2$b\n4$c\n");
  config_.record_delimiter = "//";
  EXPECT_EQ(Repeat("cat", "a//b\nc//"), "0$a\n3$b\nc\n");

  config_.record_delimiter.clear();
  config_.input_format = Config::InputFormat::kKeyValue;
  EXPECT_EQ(Repeat("cat", "k\tv\tw\nalone\n"), "k$v\tw\nalone$\n");
  config_.mapper_gets_key = false;
  EXPECT_EQ(Repeat("cat", "k\tv\tw\nalone\n"), "v\tw\n\n");
}

TEST_F(Command, IsRepeatedWithItsWordsAndEnvironmentFromTheOriginalScript) {
  Ship("src/real name.sh",
       "#!/bin/sh -e\necho \"$1|$2|$MODE|$my_limit|$mapred_job_name|${map_input_file##*/}\"\n",
       "map");
  config_.cmdenv = {{"MODE", "it's"}};
  properties_ = {{"my.limit", "$5"}, {"mapreduce.job.name", "a b"}, {"mapreduce.job.maps", "2"}};
  EXPECT_EQ(Repeat(R"(map "a'b *" $x)", "\n"), "a'b *|$x|it's|$5|a b|-in put\n");
  EXPECT_THAT(Peek(folder_ / "script"),
              AllOf(HasSubstr("real name.sh"), Not(HasSubstr("job_maps"))));
}

TEST_F(Command, IsRepeatedAmongTheFilesThatItsTaskHad) {
  Ship("map", "cat stop.txt || echo absent\n");
  Store(client_ / "stop.txt", "not shipped\n");
  EXPECT_THAT(Repeat("map", ""), HasSubstr("absent"));
  ShipArchive({{"run", "#!/bin/sh\ncat alias lib/data\n"}, {"data", "packed\n"}});
  Ship("lists/other.txt", "aliased\n", "alias");
  EXPECT_EQ(Repeat("lib/run", ""), "aliased\npacked\n");
}

TEST_F(Command, AsAReducerIsRepeatedOnWhatTheJobWritesWithCat) {
  // It stands for the job, and writes its own arguments as partition 12.
  Store(client_ / "job", "for out; do :; done; mkdir \"$out\"; echo \"$*\" >\"$out/part-00012\"");
  config_.command_line = "sh job";
  config_.reducer.command = "sh -c 'echo $mapreduce_task_partition; cat'";
  EXPECT_THAT(Shell(ReproduceReducer(config_, {}, config_.reducer, 12)),
              testing::StartsWith("12\n-reducer cat -output /"));
  EXPECT_THAT(Shell(ReproduceReducer(config_, {}, {.role = "combiner", .command = "cat"}, 3)),
              testing::StartsWith("-reducer cat -output /"));
  config_.reducer.input_separator = ",";
  config_.compression = raw::Compression::kGzip;
  EXPECT_THAT(Shell(ReproduceReducer(config_, {}, config_.reducer, 12)),
              AllOf(HasSubstr("field.separator=, "), HasSubstr("textoutputformat.separator=, "),
                    HasSubstr("compress=false")));
}

TEST_F(Command, FindsArchivesUnpackedWithTheirLinksAndExecuteBits) {
  for (const char* file : {"a.tar", "a.tar.gz", "a.zip", "a.jar"}) {
    ShipArchive(
        {{"./bin/run", "#!/bin/sh\n", kProgram}, {"dätä", "text"}, {"bin/link", "../dätä", kLink}},
        file);
    PrepareShipped(config_, side_);
    PrepareShipped(config_, side_);
    EXPECT_THAT(NamesIn("side"), ElementsAre(ArchiveName("lib"), "lib"));
    EXPECT_EQ(Shell("side/lib/bin/run && test ! -x side/lib/dätä && cat side/lib/bin/link"), "text")
        << file;
  }
}

TEST_F(Command, NeverHasAnArchiveWriteOutsideItsFolder) {
  const fs::path victim = Store("victim", "intact");
  const std::vector<std::vector<Entry>> escapes = {
      {{victim, "changed"}},
      {{"a/../../../victim", "changed"}},
      {{"out", victim.parent_path(), kLink}, {"out/victim", "changed"}},
      {{"a/out", "../../..", kLink}, {"a/out/victim", "changed"}},
      {{"here", ".", kLink}, {"here/out", "..", kLink}},
      {{"a/up", "..", kLink}, {"out", "a/up", kHardLink}},
      {{"out", "../../victim", kHardLink}},
      {{"out", victim, kHardLink}},
      {{".", "lib", kLink}},
  };
  for (const std::vector<Entry>& entries : escapes) {
    ShipArchive(entries);
    EXPECT_THAT(
        FailureOf([&] { PrepareShipped(config_, side_); }),
        AllOf(HasSubstr("lib.tgz"), HasSubstr("unpack \"" + entries.back().name.substr(0, 40))));
    EXPECT_THAT(NamesIn("side"), ElementsAre(ArchiveName("lib")));
    EXPECT_EQ(Peek(victim), "intact");
  }
}

TEST_F(Command, NeverFindsPartOfATruncatedArchive) {
  ShipArchive({{"first", "whole"}, {"second", std::string(5000, 'x')}}, "lib.tar");
  fs::resize_file(side_ / ArchiveName("lib"), 3000);
  EXPECT_THAT(WhyNot("cat"), HasSubstr("cannot unpack \"second\""));
  EXPECT_THAT(NamesIn("side"), ElementsAre(ArchiveName("lib")));
}

TEST_F(Command, LosesItsWorkingFolderButNotTheShippedFiles) {
  ShipArchive({{"data", "kept"}});
  Prepare("cat");
  EXPECT_EQ(Peek(folder_ / "tasks/1/lib/data"), "kept");
  work_.reset();
  EXPECT_THAT(NamesIn("tasks"), IsEmpty());
  EXPECT_EQ(Peek(side_ / "lib/data"), "kept");
}

}  // namespace
}  // namespace faro::streaming
