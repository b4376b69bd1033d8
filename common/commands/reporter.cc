#include "common/commands/reporter.h"

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "common/text/text.h"

namespace faro {
namespace {

constexpr size_t kLongestLine = size_t{64} << 10;
constexpr size_t kLogTail = size_t{8} << 10;

bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view TrimAsJava(std::string_view text) {
  const auto is_space = [](char byte) { return static_cast<uint8_t>(byte) <= ' '; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace

void Reporter::Take(size_t size) {
  lines_.AddAndVisit(size, [this](std::string_view line) { OnLine(line); });
  if (lines_.Unfinished().size() > kLongestLine) {
    OnLine(lines_.Unfinished());
    lines_.DropUnfinished();
  }
  PassOn();
}

std::string Reporter::Finish() {
  Take(0);
  if (!status_.empty()) std::ignore = std::fprintf(stderr, "last status: %s\n", status_.c_str());
  return log_;
}

void Reporter::OnLine(std::string_view line) {
  std::string_view report = line;
  const bool is_report = Consume(report, prefix_);
  if (is_report && Consume(report, "counter:")) {
    if (keeps_counts_) Count(TrimAsJava(report));
  } else if (is_report && Consume(report, "status:")) {
    status_ = TrimAsJava(report);
  } else {
    log_.append(line).push_back('\n');
  }
}

// GROUP,NAME,AMOUNT. Hadoop passes over any other shape, and drops trailing commas.
void Reporter::Count(std::string_view report) const {
  while (report.ends_with(',')) report.remove_suffix(1);
  if (std::ranges::count(report, ',') != 2) return;
  const size_t first = report.find(',');
  const size_t second = report.rfind(',');
  int64_t amount = 0;
  std::string_view digits = report.substr(second + 1);
  if (!digits.starts_with("+-")) Consume(digits, "+");
  const char* const end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, amount) != std::from_chars_result{end, {}}) return;
  host_.Count(report.substr(first + 1, second - first - 1), amount, report.substr(0, first));
}

void Reporter::PassOn() {
  std::ignore = std::fwrite(log_.data() + passed_on_, 1, log_.size() - passed_on_, stderr);
  log_.erase(0, StartOfCharacter(log_, log_.size() - std::min(log_.size(), kLogTail)));
  passed_on_ = log_.size();
}

}  // namespace faro
