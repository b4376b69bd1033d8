#include "client/compile/compiler_message.h"

#include <gmock/gmock.h>

namespace faro {
namespace {

using testing::EndsWith;

CompilerComplaint Read(const std::string& output) {
  return FirstComplaint(output, "/opt/faro/include");
}

// As GCC reports one error in the author's file.
std::string MessageFor(const std::string& error, const std::string& source) {
  return Read("job.cc:3:9: error: " + error + "\n    3 | " + source + "\n      | ^\n").message;
}

TEST(FirstComplaint, IsTheFirstErrorWithItsPlace) {
  const auto complaint = Read(
      "my jobs/job.cc: In function 'int f()':\n"
      "my jobs/job.cc:7:3: error: 'top' is not captured\n"
      "    7 |   top;\n"
      "my jobs/job.cc:9:1: error: expected ';'\n");
  EXPECT_EQ(complaint.message, "'top' is not captured");
  EXPECT_EQ(complaint.file, "my jobs/job.cc");
  EXPECT_EQ(complaint.line, 7);
}

TEST(FirstComplaint, PlacesAnErrorInAHeaderAtTheAuthorsInnermostLine) {
  const auto complaint = Read(
      "In file included from job.cc:1:\n"
      "/usr/include/c++/12/bits/invoke.h:61:36:   required from 'void std::invoke()'\n"
      "job.cc:12:17:   required from 'auto f()'\n"
      "job.cc:20:5:   required from here\n"
      "/opt/faro/include/faro/job.h:87:24: error: static assertion failed: keep one\n");
  EXPECT_EQ(complaint.message, "keep one");
  EXPECT_EQ(complaint.line, 12);
}

TEST(FirstComplaint, HasNoPlaceIfNoLineIsTheAuthors) {
  EXPECT_EQ(Read("/opt/faro/include/faro/job.h:8:2: error: no mapper\n").line, 0);
}

TEST(FirstComplaint, DropsWhatTheAuthorNeverWrote) {
  EXPECT_EQ(
      MessageFor("'faro::detail::Cursor<std::tuple<int, a<b> > >::Key' {aka 'struct Reading'} in "
                 "'{anonymous}::f(T) [with T = int [3]]' [-fpermissive]",
                 ""),
      "'faro::Cursor::Key' in 'f(T)'");
  EXPECT_LT(MessageFor(std::string(100'000, 'x'), std::string(100'000, 'y')).size(), 500);
}

TEST(FirstComplaint, SaysWhatToChangeForCommonMistakes) {
  EXPECT_THAT(
      MessageFor("no matching function for call to 'faro::MapEmitter<K>::Emit(int, int)'", ""),
      EndsWith("a struct goes in braces"));
  EXPECT_THAT(MessageFor("'class faro::Output' has no member named 'Emit'", ""),
              EndsWith("out.Write(...)"));
  EXPECT_THAT(
      MessageFor("passing 'const faro::Group<S>' as 'this' argument discards qualifiers", ""),
      EndsWith("not as const"));
  EXPECT_THAT(MessageFor("'class faro::Group<S>' has no member named 'size'", ""),
              EndsWith("over its records"));
  EXPECT_THAT(MessageFor("invalid use of non-static data member 'Reading::year'",
                         ".GroupBy(Reading::year)"),
              EndsWith("&Key::field"));
  EXPECT_THAT(MessageFor("expected primary-expression before '>' token", "line.Parse<Reading>()"),
              EndsWith("not as auto"));
  EXPECT_THAT(
      MessageFor("expected constructor, destructor, or type conversion", "FARO_JOB(\"a\") {"),
      EndsWith("<faro/job.h>"));
  EXPECT_THAT(MessageFor("no return statement in function [-Werror=return-type]", "}"),
              EndsWith("function\nadd one; the body of FARO_JOB returns its faro::Job"));
  EXPECT_THAT(MessageFor("'a' was not declared in this scope", "FARO_JOB(a) {"),
              EndsWith("in quotes"));
}

TEST(FirstComplaint, AddsNoAdviceToAMistypedMemberOfAKey) {
  EXPECT_EQ(
      MessageFor("'const faro::detail::GroupCursor<S>::Key' has no member named 'tmp'", "key.tmp"),
      "'const faro::GroupCursor::Key' has no member named 'tmp'");
}

TEST(FirstComplaint, NamesAMissingSymbolAndTheFlagForItsLibrary) {
  EXPECT_EQ(
      Read("/usr/bin/ld: /tmp/cc.o: in function `f':\n"
           "job.cc:(.text+0x1): undefined reference to `crc32'\n")
          .message,
      "undefined reference to `crc32'\ndefine it, or name its library with --cxxflags=-lNAME");
}

TEST(FirstComplaint, FallsBackOnTheFirstLine) {
  EXPECT_EQ(Read("c++: error: unrecognized option '-frob'\nmore\n").message,
            "c++: error: unrecognized option '-frob'");
}

}  // namespace
}  // namespace faro
