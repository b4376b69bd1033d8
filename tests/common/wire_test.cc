#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "common/connections/channel.h"
#include "common/connections/token.h"
#include "common/connections/token_listener.h"
#include "common/errors/error.h"

namespace faro {
namespace {

using Texts = std::vector<std::string>;

std::string Frame(const std::string& token) { return EncodeFrame(MakeHello(token)); }

void SendRaw(int socket, std::string_view bytes) {
  ASSERT_EQ(::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
}

TEST(Frame, StartsWithItsLengthInLittleEndian) {
  const std::string frame = Frame(std::string(300, 't'));
  EXPECT_EQ(frame.size(), 4 + 0x131);
  EXPECT_EQ(frame.substr(0, 4), std::string("\x31\x01\0\0", 4));
}

TEST(FrameDecoder, GivesTheSameFramesHoweverTheBytesArrive) {
  const Texts sent{"one", "", std::string(300, 'x'), "four"};
  const std::string bytes =
      Frame(sent[0]) + EncodeFrame(proto::Hello()) + Frame(sent[2]) + Frame(sent[3]);
  for (size_t step = 1; step <= bytes.size(); ++step) {
    FrameDecoder decoder;
    Texts received;
    for (size_t at = 0; at < bytes.size(); at += step) {
      decoder.Feed(bytes.substr(at, step));
      while (const auto payload = decoder.Next(kMaxFrameSize)) {
        proto::Hello hello;
        ParseFrame(*payload, hello);
        received.push_back(hello.token());
      }
    }
    ASSERT_EQ(received, sent) << step;
  }
}

TEST(FrameDecoder, RefusesAFrameOverTheLimitByItsHeaderAlone) {
  FrameDecoder decoder;
  decoder.Feed({"\x0b\0\0\0", 4});
  EXPECT_EQ(decoder.Next(11), std::nullopt);
  EXPECT_THROW(decoder.Next(10), Error);
}

TEST(Channel, TellsAnEndBetweenFramesFromOneInsideAFrame) {
  const std::string frame = Frame("token");
  for (size_t size = 0; size < frame.size(); ++size) {
    auto [near, far] = MakeSocketPair();
    SendRaw(far.Get(), frame + frame.substr(0, size));
    far = Fd();
    Channel channel(std::move(near));
    proto::Hello hello;
    ASSERT_TRUE(channel.Receive(hello));
    EXPECT_EQ(hello.token(), "token");
    if (size == 0) {
      EXPECT_FALSE(channel.Receive(hello));
    } else {
      EXPECT_THROW(channel.Receive(hello), Error) << size;
    }
  }
}

TEST(Channel, GivesUpOnASilentPeer) {
  auto [near, far] = MakeSocketPair();
  Channel channel(std::move(near));
  channel.SetTimeout(std::chrono::seconds(1));
  proto::Hello hello;
  EXPECT_THROW(channel.Receive(hello), Error);
}

TEST(Connection, DeliversFramesThatAreLargerThanTheSocketsBuffer) {
  auto [near, far] = MakeSocketPair();
  EventLoop loop;
  const auto sender = Connection::Adopt(loop, std::move(near));
  const auto receiver = Connection::Adopt(loop, std::move(far));
  const Texts sent{std::string(3 * kMiB, 'a'), "b"};
  for (const std::string& text : sent) sender->Send(MakeHello(text));
  EXPECT_GT(sender->Backlog(), 0U);
  Texts received;
  receiver->Receive<proto::Hello>(
      [&](const proto::Hello& hello) {
        received.push_back(hello.token());
        if (received.size() == sent.size()) sender->Close();
      },
      [&] { loop.Stop(); });
  loop.Run();
  EXPECT_TRUE(received == sent);
}

// A gate of the test's own, on a port that the system picked.
class GateTest : public testing::Test {
 protected:
  // Sends `bytes` to the gate and runs until it has judged them. Returns "closed", or "admitted"
  // and the text of the frame that follows the first.
  std::string Try(std::string_view bytes) {
    EventLoop loop;
    std::string verdict = "left waiting";
    const auto conclude = [&](std::string result) {
      verdict = std::move(result);
      loop.Stop();
    };
    std::shared_ptr<Connection> admitted;
    const TokenListener gate(
        loop, token_, [&](std::shared_ptr<Connection> connection, const proto::Hello&) {
          admitted = std::move(connection);
          admitted->Receive<proto::Hello>(
              [&](const proto::Hello& next) { conclude("admitted " + next.token()); }, [] {});
        });

    sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(gate.Port())};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    EXPECT_EQ(::connect(socket.Get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
    SendRaw(socket.Get(), bytes);
    const auto client = loop.Watch(std::move(socket));
    client->WhenReadable([&] {
      char byte = 0;
      conclude(client->Read({&byte, 1}) == 1U ? "answered" : "closed");
    });
    // Sooner than the gate drops a silent peer, which would also look like a refusal.
    loop.After(std::chrono::seconds(8), [&] { loop.Stop(); });
    loop.Run();
    return verdict;
  }

  std::string token_ = NewToken();
};

TEST_F(GateTest, AdmitsTheTokenAndKeepsWhatWasSentWithIt) {
  const std::string next(2 * kMaxHelloSize, 'n');
  EXPECT_EQ(Try(Frame(token_) + Frame(next)), "admitted " + next);
}

TEST_F(GateTest, ClosesOnAMissingOrWrongToken) {
  for (const std::string& wrong :
       {std::string(), NewToken(), token_.substr(1), token_.substr(0, 63), token_ + '0',
        token_.substr(0, 63) + 'x'}) {
    EXPECT_EQ(Try(Frame(wrong) + Frame("next")), "closed") << wrong;
  }
}

TEST_F(GateTest, GivesNoSecondTry) {
  EXPECT_EQ(Try(Frame("wrong") + Frame(token_) + Frame("next")), "closed");
}

TEST_F(GateTest, ClosesOnWhatIsNotAHello) {
  EXPECT_EQ(Try("GET / HTTP/1.1\r\n\r\n"), "closed");
  EXPECT_EQ(Try({"\3\0\0\0\xFF\xFF\xFF", 7}), "closed");
}

TEST_F(GateTest, ClosesOnAnOversizedHelloWithoutWaitingForIt) {
  EXPECT_EQ(Try(Frame(std::string(kMaxHelloSize, 't')).substr(0, kFrameHeaderSize)), "closed");
}

}  // namespace
}  // namespace faro
