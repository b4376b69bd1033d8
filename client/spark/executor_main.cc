#include "client/spark/executor_main.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#include <csignal>
#include <map>

#include "client/session/lone_task.h"
#include "client/spark/envelope.h"
#include "common/files/checksum.h"
#include "common/protocol/attempt_name.h"
#include "common/protocol/input_file.h"
#include "common/protocol/job_folder.h"
#include "common/protocol/problem.h"
#include "formats/storage/input_stream.h"
#include "proto/spark.pb.h"
#include "worker/spill/inbox.h"

namespace faro {
namespace {

using proto::TaskSpec;

// PySpark holds a thousand of them at a time, whatever their size.
constexpr uint64_t kPieceSize = 16 * kKiB;

std::string HostName() {
  utsname host{};
  ::uname(&host);
  return host.nodename;
}

void Send(uint32_t address, const proto::Parcel& parcel) {
  const std::string envelope = Envelope(address, parcel);
  if (std::fwrite(envelope.data(), 1, envelope.size(), stdout) != envelope.size()) {
    throw SystemError(errno, "cannot write to Spark");
  }
}

[[noreturn]] void RefuseHost(const std::string& what) {
  const int error = errno;
  throw FatalError(
      SystemError(error, fmt::format("the executor on {} cannot {}", HostName(), what)).what(),
      "put the input and the output on S3; or else on a file system that every host has at the\n"
      "same path, with the --scratch of a pipe's copy, and run the executors as you");
}

void UseVariables(const proto::SparkStep& step, const fs::path& scratch) {
  for (const proto::Setting& variable : step.variables())
    ::setenv(variable.name().c_str(), variable.value().c_str(), 1);
  for (const proto::Setting& file : step.files()) {
    const fs::path copy = scratch / file.name();
    File::Create(copy, Disk::kScratch).Write(file.value());
    ::setenv(file.name().c_str(), copy.c_str(), 1);
  }
}

void SendSegment(const File& spill, uint32_t partition, proto::Parcel& parcel) {
  const IndexEntry segment = FindSegment(spill, partition);
  proto::Piece& piece = *parcel.mutable_piece();
  piece.set_pieces(static_cast<uint32_t>((segment.size + kPieceSize - 1) / kPieceSize));
  for (uint32_t sequence = 0; sequence < piece.pieces(); ++sequence) {
    const uint64_t offset = sequence * kPieceSize;
    std::string& bytes = *piece.mutable_bytes();
    bytes.resize(std::min(kPieceSize, segment.size - offset));
    bytes.resize(spill.ReadAt(segment.offset + offset, bytes));
    piece.set_sequence(sequence);
    Send(partition, parcel);
  }
}

class SparkAttempt {
 public:
  explicit SparkAttempt(const std::vector<std::string>& arguments)
      : attempt_(std::stoull(arguments.at(2)) + 1),
        job_folder_(arguments.at(4)),
        scratch_(arguments.at(5)) {
    report_.set_kind(arguments[0] == "map" ? TaskSpec::MAP : TaskSpec::REDUCE);
    report_.set_number(static_cast<uint32_t>(std::stoul(arguments[1])));
    report_.set_tries(static_cast<uint32_t>(std::stoul(arguments[3])));
  }

  void Run() {
    report_.set_slot(fmt::format("{} {}", HostName(), ::getppid()));
    report_.set_start_us(UnixMicros());
    proto::TaskResult& result = *report_.mutable_result();
    try {
      ReadEnvelope(stdin, step_);
      UseVariables(step_, scratch_);
      if (!step_.attempts_folder().empty() && ::access(step_.attempts_folder().c_str(), W_OK) != 0)
        RefuseHost("write in " + step_.attempts_folder());
      if (report_.kind() == TaskSpec::MAP) {
        Map();
      } else {
        Reduce();
      }
    } catch (const std::exception&) {
      *result.mutable_problem() = ProblemOf(std::current_exception());
    }
    std::ignore = std::fwrite(result.log().data(), 1, result.log().size(), stderr);
    if (!result.has_problem()) result.clear_log();
    if (!step_.reports_partitions()) result.clear_partition_bytes();
    NameOriginals(result);
    report_.set_end_us(UnixMicros());
    const auto kind = result.problem().kind();
    const bool is_final = kind == proto::Problem::FATAL || kind == proto::Problem::USAGE;
    SendReport(!result.has_problem() ? report_to_
               : is_final            ? kToClientAsFinalFailure
                                     : kToClientAsFailure,
               report_);
  }

 private:
  static void SendReport(uint32_t address, const proto::TaskReport& report) {
    proto::Parcel parcel;
    *parcel.mutable_report() = report;
    Send(address, parcel);
  }

  void FindInputs(TaskSpec& task) {
    for (proto::Slice& slice : *task.mutable_slices()) {
      proto::InputFile& file = *slice.mutable_file();
      if (!file.etag().empty()) continue;
      struct stat status{};
      if (const fs::path copy = CapturedInput(job_folder_, file.path());
          ::stat(copy.c_str(), &status) == 0) {
        originals_[copy] = file.path();
        file.MergeFrom(IdentifyInput(copy, status));
        continue;
      }
      if (::access(file.path().c_str(), R_OK) != 0 || ::stat(file.path().c_str(), &status) != 0)
        RefuseHost("read " + file.path());
      // A shared file system need not give a file the same inode number on every host.
      file.set_inode(status.st_ino);
    }
  }

  void NameOriginals(proto::TaskResult& result) const {
    const auto name = [this](auto& report) {
      if (const auto copy = originals_.find(report.place().path()); copy != originals_.end())
        report.mutable_place()->set_path(copy->second);
    };
    if (result.has_problem()) name(*result.mutable_problem());
    for (proto::Warning& warning : *result.mutable_warnings()) name(warning);
  }

  void Map() {
    TaskSpec task = step_.map();
    for (TaskSpec own; ReadEnvelope(stdin, own);) task.MergeFrom(own);
    FindInputs(task);
    if (!RunTask(task) || task.reducers() == 0) return;

    const auto reducers = static_cast<uint32_t>(task.reducers());
    proto::Parcel parcel;
    proto::Piece& piece = *parcel.mutable_piece();
    piece.set_map(report_.number());
    for (const proto::Spill& spill : report_.result().spills()) {
      const File file = File::Open(SpillPath(task.scratch_folder(), spill.number()));
      piece.set_largest_block(spill.largest_block());
      for (uint32_t partition = 0; partition < reducers; ++partition)
        SendSegment(file, partition, parcel);
      RemoveTree(file.Path());
      piece.set_spill(piece.spill() + 1);
    }
    proto::MapSummary& summary = *parcel.mutable_summary();
    summary.set_shuffled_records(report_.result().tally().shuffled_records());
    summary.set_digest(ChainChecksums(report_.number(), report_.result().output_digest()));
    for (uint32_t partition = 0; partition < reducers; ++partition) Send(partition, parcel);
    report_to_ = report_.number() % reducers;
  }

  void Reduce() {
    InboxWriter inbox(scratch_ / "inbox");
    std::vector<proto::TaskReport> of_maps;
    uint64_t bytes = 0;
    uint64_t shuffled_records = 0;
    for (proto::Parcel parcel; ReadEnvelope(stdin, parcel);
         bytes += parcel.piece().bytes().size()) {
      if (parcel.has_report()) of_maps.push_back(parcel.report());
      if (parcel.has_piece()) inbox.Add(parcel.piece());
      shuffled_records += parcel.summary().shuffled_records();
      report_.set_input_digest(report_.input_digest() + parcel.summary().digest());
    }
    TaskSpec task = step_.reduce();
    inbox.Deliver(task);
    task.set_shuffled_records(shuffled_records);
    if (!RunTask(task)) return;
    report_.mutable_result()->mutable_tally()->set_input_bytes(bytes);
    for (const proto::TaskReport& report : of_maps) SendReport(kToClient, report);
  }

  // Returns whether it succeeded.
  bool RunTask(TaskSpec& task) {
    task.set_number(report_.number());
    task.set_attempt(attempt_);
    task.set_earlier_attempts(report_.tries() - 1);
    task.set_library(CapturedLibrary(job_folder_));
    task.set_side_folder(CapturedFiles(job_folder_));
    task.set_scratch_folder(scratch_ / AttemptName(attempt_));
    task.set_memory(step_.memory());
    task.set_output_folder(fs::path(step_.attempts_folder()) / AttemptName(attempt_));
    *report_.mutable_result() = RunAlone(task, step_.task_timeout_ms(), [] { return false; });
    return !report_.result().has_problem();
  }

  uint64_t attempt_;  // From 1, as Faro's are.
  fs::path job_folder_;
  fs::path scratch_;
  std::map<std::string, std::string> originals_;  // Of the inputs that were shipped.
  proto::SparkStep step_;
  proto::TaskReport report_;
  uint32_t report_to_ = kToClient;
};

}  // namespace

int SparkExecutorMain(const std::vector<std::string>& arguments) {
  // Spark stops a task by killing the Python process that started this one.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  SparkAttempt(arguments).Run();
  return std::fflush(stdout) == 0 ? 0 : 1;
}

}  // namespace faro
