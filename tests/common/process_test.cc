#include "common/processes/process.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <sys/wait.h>

#include <csignal>

#include "common/connections/channel.h"
#include "common/errors/error.h"

namespace faro {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

SpawnOptions Shell(const std::string& script) {
  return {.program = "/bin/sh", .arguments = {"-c", script}};
}

// All that is written to a pipe until its last writer has gone.
std::string Drain(const Fd& pipe) {
  std::string text;
  pollfd waiting{.fd = pipe.Get(), .events = POLLIN};
  for (char byte = 0; ::poll(&waiting, 1, 20'000) == 1; text += byte) {
    if (::read(pipe.Get(), &byte, 1) != 1) return text;
  }
  return text + "(still open)";
}

std::string OutputOf(SpawnOptions options) {
  auto [from, to] = MakePipe();
  options.descriptors[1] = to.Get();
  Child child(options);
  to = Fd();
  child.Wait();
  return Drain(from);
}

TEST(Child, TellsAnExitFromASignalOfTheSameNumber) {
  EXPECT_TRUE(Child(Shell("true")).Wait().Succeeded());

  const ExitStatus exited = Child(Shell("exit 9")).Wait();
  EXPECT_EQ(exited.Code(), 9);
  EXPECT_EQ(exited.Signal(), std::nullopt);
  EXPECT_EQ(exited.Describe(), "exited with status 9");

  const ExitStatus killed = Child(Shell("kill -9 $$")).Wait();
  EXPECT_EQ(killed.Code(), std::nullopt);
  EXPECT_EQ(killed.Signal(), SIGKILL);
  EXPECT_EQ(killed.Describe(), "was killed by SIGKILL (Killed)");
}

TEST(Child, InheritsOnlyTheDescriptorsThatItIsGiven) {
  const Fd inheritable(::open("/dev/null", O_RDONLY));
  SpawnOptions options = Shell("ls /proc/$$/fd; true");
  EXPECT_EQ(OutputOf(options), "0\n1\n2\n");
  options.descriptors.push_back(inheritable.Get());
  EXPECT_EQ(OutputOf(options), "0\n1\n2\n3\n");
}

TEST(Child, GetsItsArgumentsEnvironmentAndFolderAsGiven) {
  SpawnOptions options = Shell(R"(echo "$0|$1|$ONLY|$HOME|$PWD")");
  options.arguments.insert(options.arguments.end(), {"a 'b'", ""});
  options.environment = {{"ONLY=this"}};
  options.folder = "/";
  EXPECT_EQ(OutputOf(options), "a 'b'||this||/\n");
}

TEST(Child, DoesNotInheritAnIgnoredSignal) {
  const auto previous = std::signal(SIGPIPE, SIG_IGN);
  EXPECT_EQ(Child(Shell("kill -PIPE $$")).Wait().Signal(), SIGPIPE);
  std::ignore = std::signal(SIGPIPE, previous);
}

TEST(Child, ThatCannotStartThrowsAndLeavesNoZombie) {
  // However many descriptors it is given, none may displace the one that reports the failure.
  for (const size_t descriptors : {3U, 4U, 32U}) {
    SpawnOptions options{.program = "/no/such/program"};
    options.descriptors.resize(descriptors, SpawnOptions::kNothing);
    EXPECT_THAT([&] { const Child child(options); },
                ThrowsMessage<Error>(HasSubstr("cannot start /no/such/program: No such file")))
        << descriptors;
    EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1);
  }
}

TEST(Child, ThatCannotStartDoesNotWriteItsParentsBufferedOutput) {
  auto [from, to] = MakePipe();
  std::FILE* const buffered = ::fdopen(to.Get(), "w");
  std::ignore = std::fputs("once", buffered);
  SpawnOptions options{.program = "/no/such/program"};
  options.descriptors.resize(static_cast<size_t>(to.Get()) + 1, to.Get());
  EXPECT_THROW(Child{options}, Error);
  to.Release();
  std::ignore = std::fclose(buffered);
  EXPECT_EQ(Drain(from), "once");
}

TEST(Child, LeavesNoDescriptorOpenInItsParent) {
  const auto count = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const auto before = count();
  Child(Shell("true")).Wait();
  EXPECT_THROW(Child({.program = "/no/such/program"}), Error);
  EXPECT_EQ(count(), before);
}

TEST(Child, TakesItsGroupWithItWhenItEnds) {
  EXPECT_EQ(OutputOf(Shell("sleep 60 & echo started")), "started\n");
}

TEST(Child, IsKilledWithItsGroupWhenItIsDestroyed) {
  auto [from, to] = MakePipe();
  {
    SpawnOptions options = Shell("sleep 60 & echo; wait");
    options.descriptors[1] = to.Get();
    Child child(options);
    to = Fd();
    char started = 0;
    ASSERT_EQ(::read(from.Get(), &started, 1), 1);
    EXPECT_FALSE(child.TryWait().has_value());
  }
  EXPECT_EQ(Drain(from), "");
}

TEST(FindProgram, FindsOnlyExecutableFiles) {
  EXPECT_EQ(FindProgram("sh", "/no/such/folder:/bin"), "/bin/sh");
  EXPECT_EQ(FindProgram("/bin/sh", ""), "/bin/sh");
  EXPECT_EQ(FindProgram("passwd", "/etc"), std::nullopt);
  EXPECT_EQ(FindProgram("bin", "/usr"), std::nullopt);
}

}  // namespace
}  // namespace faro
