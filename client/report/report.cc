#include "client/report/report.h"

#include <faro/detail/describe.h>
#include <fmt/core.h>

#include <cstdio>

#include "client/options/command.h"
#include "common/errors/error.h"
#include "common/files/file.h"
#include "common/protocol/reporting.h"
#include "common/text/text.h"

namespace faro {
namespace {

using proto::JobStatus;

// "  label:  text", with further lines aligned under the first.
std::string Field(std::string_view label, std::string_view text) {
  if (text.empty()) return {};
  std::string field = fmt::format("  {:<8}", std::string(label) + ':');
  for (const char byte : Printable(text))
    field += byte == '\n' ? "\n          " : std::string(1, byte);
  return field + '\n';
}

std::string PlaceFields(std::string_view label, const proto::Place& place) {
  if (place.path().empty()) return {};
  const std::string where =
      place.line() != 0
          ? fmt::format("{}, {} {}", place.path(), place.is_row() ? "row" : "line", place.line())
          : fmt::format("{}, byte {}", place.path(), place.offset());
  return Field(label, where) +
         (place.has_text() ? Field("text", detail::Quote(place.text(), 120)) : "");
}

std::string Summary(const JobStatus& status, bool zero_counters) {
  // Release 0.1 did not record how many there were.
  const uint32_t tasks =
      status.reduce().tasks() != 0 ? status.reduce().tasks() : status.map().tasks();
  const std::string parts =
      Plural(status.has_part_files() ? status.part_files() : tasks, "part file") + " in";
  std::error_code error;
  std::string text =
      fmt::format("{} succeeded in {}: {} {}\n", Printable(status.name()),
                  FormatSeconds(status.elapsed_ms()), status.one_file() ? "wrote" : parts,
                  Printable(ShortPath(status.output(), fs::current_path(error))));
  for (const proto::Counter& counter : status.counters()) {
    if (counter.value() != 0 || zero_counters)
      text += fmt::format("  {}={}\n", Printable(counter.name()), counter.value());
  }
  return text;
}

bool Print(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fflush(stream) == 0;
}

}  // namespace

void PrintToStdout(std::string_view text) {
  if (!Print(stdout, text) && errno != EPIPE) throw SystemError(errno, "cannot write to stdout");
}

void PrintToStderr(std::string_view text) { Print(stderr, text); }

std::string StateName(JobStatus::State state) {
  switch (state) {
    case JobStatus::SUCCEEDED:
      return "succeeded";
    case JobStatus::FAILED:
      return "failed";
    case JobStatus::KILLED:
      return "killed";
    default:
      return "running";
  }
}

std::string DescribeProblem(const proto::Problem& problem) {
  const bool input_is_news = problem.input() != problem.place().path();
  return fmt::format("error: {}\n", Printable(problem.message())) +
         PlaceFields("at", problem.place()) + Field("input", input_is_news ? problem.input() : "") +
         Field("stderr", problem.log()) + Field("hint", problem.hint());
}

std::string DescribeWarning(const proto::Warning& warning) {
  const bool repeated = warning.count() > 1;
  return fmt::format("warning: {}{} [{}]\n", Printable(warning.message()),
                     repeated ? fmt::format(" ({})", Plural(warning.count(), "time")) : "",
                     Printable(warning.code())) +
         PlaceFields(repeated ? "first" : "at", warning.place()) +
         Field(IsFinding(warning) ? "proof" : "why", warning.evidence()) +
         Field("effect", warning.effect()) + Field("fix", warning.fix());
}

std::string DescribeIncidents(const JobStatus& status) {
  std::string text = status.incidents().empty() ? "" : "On the way:\n";
  for (const std::string& incident : status.incidents())
    text += fmt::format("  {}\n", Printable(incident));
  return text;
}

std::string DescribeOmission(const proto::Printed& printed) {
  if (printed.omitted_bytes() == 0) return {};
  return fmt::format("\n[the task printed {} more]\n", FormatSize(printed.omitted_bytes()));
}

std::string DescribeResult(const JobStatus& status, const ReportStyle& style) {
  std::string text;
  for (int i = style.warnings_shown; i < status.warnings_size(); ++i)
    text += DescribeWarning(status.warnings(i));
  if (status.state() == JobStatus::SUCCEEDED && !style.quiet)
    text += DescribeIncidents(status) + Summary(status, style.zero_counters);
  if (status.state() == JobStatus::FAILED) text += DescribeProblem(status.problem());
  if (status.state() == JobStatus::KILLED) {
    text += fmt::format("{} was killed, and wrote no output\n", Printable(status.name()));
  }
  return text;
}

int ExitStatusOf(const JobStatus& status) {
  if (status.state() == JobStatus::SUCCEEDED) return 0;
  return status.problem().kind() == proto::Problem::USAGE ? kExitUsage : kExitFailed;
}

int ReportResult(const JobStatus& status, const ReportStyle& style) {
  PrintToStderr(DescribeResult(status, style));
  if (style.json) PrintToStdout(AsJson(status));
  return ExitStatusOf(status);
}

}  // namespace faro
