#include <gmock/gmock.h>

#include <thread>

#include "common/connections/event_loop.h"
#include "common/connections/token.h"
#include "common/protocol/problem.h"
#include "worker/shuffle_client.h"
#include "worker/shuffle_server.h"

namespace faro {
namespace {

using ::testing::HasSubstr;

// What comes of a fetch from a worker with no spills, by a reducer that was told of it so.
std::string FetchFailure(const std::function<void(proto::ShuffleSecrets&)>& change) {
  EventLoop loop;
  const ShuffleServer server(loop, "/nonexistent");
  proto::TaskSpec task;
  change((*task.mutable_spills()->mutable_secrets())[server.Port()] = server.Secrets());
  std::string failure;
  const std::jthread reducer([&] {
    TaskVitals vitals{};
    ShuffleClient client(vitals);
    client.Begin(task);
    std::array<char, 64> buffer{};
    try {
      client.Open({.port = server.Port()})->Read(buffer);
    } catch (const ProblemError& error) {
      if (error.problem.kind() == proto::Problem::LOST_INPUT) failure = error.what();
    }
    loop.Post([&] { loop.Stop(); });
  });
  loop.Run();
  return failure;
}

TEST(Shuffle, AReducerBelievesOnlyTheWorkerThatItWasToldOf) {
  EXPECT_THAT(FetchFailure([](auto&) {}), HasSubstr("/nonexistent"));
  EXPECT_THAT(FetchFailure([](auto& secrets) { secrets.set_proof(NewToken()); }),
              HasSubstr("another program has the worker's port"));
}

TEST(Shuffle, AWorkersTokenOpensNoOtherWorker) {
  EventLoop loop;
  const ShuffleServer other(loop, "/nonexistent");
  EXPECT_THAT(FetchFailure([&](auto& secrets) { secrets.set_token(other.Secrets().token()); }),
              ::testing::AllOf(HasSubstr("a fetch failed"), Not(HasSubstr("/nonexistent"))));
}

}  // namespace
}  // namespace faro
