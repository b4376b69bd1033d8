#include "query/functions/interpreter.h"

#include <csignal>
#include <cstdlib>

#include "common/errors/error.h"
#include "common/errors/stated_limits.h"
#include "common/files/installation.h"
#include "query/rows/records.h"

namespace faro::query {
namespace {

constexpr const char* kStart =
    "import sys; sys.path[:0] = [sys.argv.pop(1)]; from faro._worker import main; main()";

// A task process serves one step, and so one function.
std::unique_ptr<PipedProcess>& IdleProcess() {
  static std::unique_ptr<PipedProcess> idle;
  return idle;
}

// The packet has the message, the hint, the traceback, the exception for the package, and the row's
// place.
Error FailureIn(const batches::Buffers& packet, Error::Kind kind) {
  Error error(std::string(packet.at(1)), std::string(packet.at(2)), kind);
  error.log = packet.at(3);
  error.detail = packet.at(4);
  if (packet.at(5).size() == sizeof(InputPlace) &&
      batches::ValueAt<InputPlace>(packet[5], 0).file != kNoFile)
    error.place = batches::ValueAt<InputPlace>(packet[5], 0);
  return error;
}

}  // namespace

Interpreter::Interpreter(const Apply& option, raw::Host host, raw::Writer* out)
    : host_(host),
      out_(out),
      reporter_("reporter:", true, host),
      process_(std::move(IdleProcess())) {
  host.Print("");  // So that its stderr is shown too.
  if (process_) {
    process_->HandTo(*this, reporter_, host);
    return;
  }
  // So that a set has one order, whichever worker has it.
  ::setenv("PYTHONHASHSEED", "0", 0);
  const std::string unit = !option.takes_groups   ? "rows"
                           : option.takes_columns ? "batches"
                                                  : "groups";
  // An executor may lack the user's interpreter, and then has Spark's.
  const bool is_here = ::access(option.python.c_str(), X_OK) == 0;
  process_ = std::make_unique<PipedProcess>(
      SpawnOptions{
          .program = is_here ? option.python : Environment("FARO_SPARK_PYTHON", option.python),
          .arguments = {"-c", kStart, PythonFolder(), option.function, unit, option.folder},
          .signal_on_parent_death = SIGKILL},
      static_cast<Reader&>(*this), reporter_, host);
}

void Interpreter::Send(std::string_view packet) {
  process_->Feed(packet);
  if (process_->DroppedBytes() != 0) RefuseEnded();
}

void Interpreter::Finish() {
  if (!process_->ReadUntil([this] { return is_done_; })) RefuseEnded();
  reporter_.Finish();
  IdleProcess() = std::move(process_);
}

void Interpreter::RefuseEnded() {
  const ExitStatus status = process_->Finish();
  Error error = TransientError(
      "Python " + status.Describe() + " before the task had ended",
      status.Signal() == SIGKILL
          ? "if the system ran out of memory, lower --workers, or keep fewer rows in the function"
          : "");
  error.log = reporter_.Finish();
  throw Error(error);
}

std::span<char> Interpreter::Room() {
  constexpr size_t kRoom = 256 * kKiB;
  return {received_.Room(kRoom), kRoom};
}

void Interpreter::Take(size_t size) {
  using batches::Word;
  received_.Extend(received_.Room(0) + size);
  std::string_view rest = received_.View();
  while (rest.size() >= sizeof(Word) &&
         rest.size() - sizeof(Word) >= batches::ValueAt<Word>(rest, 0)) {
    const std::string_view body = rest.substr(sizeof(Word), batches::ValueAt<Word>(rest, 0));
    Obey(batches::SplitPacket(body).value_or(batches::Buffers()));
    rest.remove_prefix(sizeof(Word) + body.size());
  }
  if (rest.size() >= sizeof(Word) && batches::ValueAt<Word>(rest, 0) > 2 * kMemoryForLargestRecord)
    Obey({});
  if (rest.size() == received_.Size()) return;
  received_.Clear();
  std::memmove(received_.Room(0), rest.data(), rest.size());
  received_.Extend(received_.Room(0) + rest.size());
}

void Interpreter::Obey(const batches::Buffers& packet) {
  const std::string_view order = packet.empty() ? "" : packet[0];
  if (order == "write" && out_ != nullptr) {
    out_->Add(packet.at(1));
    out_->CountRows(batches::ValueAt<batches::Word>(packet.at(2), 0));
  } else if (order == "print") {
    host_.Print(packet.at(1));
  } else if (order == "done") {
    is_done_ = true;
  } else if (order == "failed" || order == "refused") {
    throw FailureIn(packet, order == "failed" ? Error::Kind::kFatal : Error::Kind::kUsage);
  } else {
    throw FatalError(
        "Python printed something as it started, before Faro could catch it",
        "look in sitecustomize.py, the .pth files, and any script that stands in for it");
  }
}

}  // namespace faro::query
