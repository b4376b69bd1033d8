#include "client/report/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

#include "client/report/report.h"
#include "common/processes/process.h"
#include "common/text/text.h"

namespace faro {
namespace {

constexpr uint64_t kMillisBetweenPlainLines = 1000;
constexpr std::string_view kEraseLine = "\r\x1b[K";

size_t TerminalWidth() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

std::string DescribePhase(std::string_view name, const proto::PhaseProgress& phase) {
  return fmt::format("{} {}% ({}/{})", name, Percent(phase), phase.done(), phase.tasks());
}

}  // namespace

int Percent(const proto::PhaseProgress& phase) {
  return static_cast<int>(100 *
                          std::min(phase.fraction(), phase.done() == phase.tasks() ? 1.0F : 0.99F));
}

std::string DescribeProgress(const proto::JobStatus& status) {
  const std::string step =
      status.steps() > 1 ? fmt::format("step {}/{}  ", status.step() + 1, status.steps()) : "";
  const std::string map = step + DescribePhase("map", status.map());
  return status.reduce().tasks() == 0 ? map : map + "  " + DescribePhase("reduce", status.reduce());
}

ProgressDisplay::ProgressDisplay(const ReportStyle& style)
    : style_(style), live_(::isatty(STDERR_FILENO) != 0 && Environment("TERM") != "dumb") {}

void ProgressDisplay::Show(const proto::JobStatus& status) {
  if (style_.events) PrintToStdout(AsEvent(status));
  if (style_.quiet) return;
  std::string line = DescribeProgress(status);
  if (live_) {
    // A line that wrapped could not be erased.
    shown_ = fmt::format("{}  {:.1f} s", line, static_cast<double>(status.elapsed_ms()) / 1000)
                 .substr(0, TerminalWidth() - 1);
    PrintToStderr(fmt::format("{}{}", kEraseLine, shown_));
  } else if ((shown_.empty() && !style_.silent_start) ||
             (line != shown_ && status.elapsed_ms() >= shown_at_ms_ + kMillisBetweenPlainLines)) {
    PrintToStderr(line + '\n');
    shown_ = std::move(line);
    shown_at_ms_ = status.elapsed_ms();
  }
}

void ProgressDisplay::Show(const proto::Printed& printed) {
  if (style_.events) {
    PrintToStdout(AsEvent(printed));
    return;
  }
  for (const std::string& text : {printed.out(), DescribeOmission(printed), printed.errors()}) {
    if (!text.empty()) Note(text);
  }
}

void ProgressDisplay::ShowNews(const proto::JobStatus& status) {
  for (; !style_.quiet && notes_shown_ < status.notes_size(); ++notes_shown_)
    Note(status.notes(notes_shown_));
  if (std::exchange(chaos_shown_, status.chaos()) != status.chaos())
    Note("chaos: " + status.chaos());
}

void ProgressDisplay::Note(std::string_view text) {
  Erase();
  PrintToStderr(Printable(text) + (text.ends_with('\n') ? "" : "\n"));
}

void ProgressDisplay::Erase() {
  if (live_ && !std::exchange(shown_, {}).empty()) PrintToStderr(kEraseLine);
}

}  // namespace faro
