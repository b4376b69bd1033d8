#include "query/plan/operator_words.h"

#include <fmt/format.h>

#include "common/text/text.h"

namespace faro::query {
namespace {

class Phrase {
 public:
  Phrase& Add(std::string_view words) {
    if (!words.empty()) text_.append(text_.empty() ? "" : " ").append(words);
    return *this;
  }
  Phrase& AddAll(const std::vector<std::string>& all) {
    for (const std::string& words : all) Add(words);
    return *this;
  }
  // Unless the value is empty.
  Phrase& Flag(std::string_view flag, std::string_view value) {
    return value.empty() ? *this : Add(FlagWords(flag, value));
  }
  Phrase& Flags(std::string_view flag,
                const google::protobuf::RepeatedPtrField<std::string>& values) {
    for (const std::string& value : values) Flag(flag, value);
    return *this;
  }
  Phrase& Flags(std::string_view flag,
                const google::protobuf::RepeatedPtrField<proto::Assignment>& values) {
    for (const proto::Assignment& value : values) Flag(flag, value.name() + '=' + value.text());
    return *this;
  }

  std::string Text() const { return text_; }

 private:
  std::string text_;
};

Phrase PhraseOf(const proto::Operator& op) {
  Phrase phrase;
  switch (op.kind_case()) {
    case proto::Operator::kGroup:
      return phrase.Flags("--by", op.group().by()).Flags("--sort", op.group().sort());
    case proto::Operator::kCalculate:
      if (op.calculate().name().empty())
        return phrase.Flag("--filter", op.calculate().expression());
      return phrase.Flag("--add", op.calculate().name() + '=' + op.calculate().expression());
    case proto::Operator::kExplode:
      return phrase.Flag("--explode", op.explode().column());
    case proto::Operator::kSelect:
      return phrase.Flags("--select", op.select().columns());
    case proto::Operator::kDrop:
      return phrase.Flags("--drop", op.drop().columns());
    case proto::Operator::kTop:
      return phrase.Flag("--top", std::to_string(op.top().rows()));
    case proto::Operator::kHead:
      return phrase.Flag("--head", std::to_string(op.head().rows()));
    case proto::Operator::kJoin:
      return phrase.Flag(op.join().is_as_of() ? "--as-of" : "--join", op.join().path())
          .Flags("--on", op.join().on())
          .Flag("--within", op.join().within())
          .Add(op.join().is_inner() ? "--inner" : "");
    case proto::Operator::kWindow:
      for (const proto::Window::Column& column : op.window().columns()) {
        phrase.Add(column.argument().empty() ? column.flag()
                                             : FlagWords(column.flag(), column.argument()));
      }
      return phrase;
    case proto::Operator::kScan:
      return phrase.Flags("--start", op.scan().starts()).Flags("--scan", op.scan().columns());
    case proto::Operator::kAggregate:
      return phrase.Flag("--session", op.aggregate().session_gap())
          .Flags("--agg", op.aggregate().calls());
    case proto::Operator::kFillGaps:
      return phrase.Add("--fill-gaps");
    case proto::Operator::kExec:
      return phrase.Flag("--exec", op.exec().command());
    case proto::Operator::kApply:
      return phrase.Flag("--apply", op.apply().function());
    case proto::Operator::kFilter:  // Each part of these two may go to another stage.
    case proto::Operator::kRename:
    case proto::Operator::KIND_NOT_SET:
      break;
  }
  return phrase;
}

std::string ActionOf(const Stage& stage) {
  if (stage.feeds_command) return "Send to a command";
  if (stage.join) return stage.join->broadcast_rows.empty() ? "Join" : "Join in memory";
  if (stage.apply) return "Pass to Python";
  if (stage.calculation) return stage.calculation->scans.empty() ? "Calculate" : "Scan";
  if (stage.explosion) return "Explode";
  if (stage.gaps) return "Fill gaps";
  if (!stage.rows.aggregates.empty()) return "Aggregate";
  if (stage.rows.top != 0) return "Keep the first rows";
  if (!stage.rows.added.empty()) return "Add columns";
  if (!stage.rows.by.empty() || !stage.rows.sort.empty()) return "Sort";
  return "Pass on";
}

}  // namespace

std::string FlagWords(std::string_view flag, std::string_view value) {
  return fmt::format("{} {}", flag, ShellQuote(value));
}

std::string WordsOf(const proto::Operator& op) { return PhraseOf(op).Text(); }

std::vector<raw::Operator> OperatorsOf(const Step& step, bool is_first_step) {
  std::vector<raw::Operator> operators = {
      {is_first_step ? "Read the input" : "Read the step before", "", true, false}};
  const auto add = [&](const Stage& stage, bool in_maps, bool in_reduces) {
    Phrase phrase;
    phrase.AddAll(stage.test_words);
    // The engine applies the first stage's tests as it reads.
    if (operators.size() == 1) operators[0].words = std::exchange(phrase, {}).Text();
    operators.push_back({ActionOf(stage), phrase.AddAll(stage.words).Text(), in_maps, in_reduces});
  };
  for (const Stage& stage : step.in_maps) add(stage, true, false);
  for (const Stage& stage : step.stages)
    add(stage, !step.shuffles || &stage == step.stages.data(), step.shuffles);
  return operators;
}

}  // namespace faro::query
