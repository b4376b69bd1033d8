#include "client/compile/compiler_message.h"

#include <array>
#include <regex>
#include <sstream>

namespace faro {
namespace {

constexpr size_t kLongestMessage = 400;
constexpr size_t kLongestLineStart = 1000;

// Takes out what the author never wrote: "[with T = ...]", "{aka ...}", and the arguments of Faro's
// own templates.
std::string Simplify(std::string text) {
  const auto erase_bracketed = [&](size_t start, size_t open, char opener, char closer) {
    size_t end = open;
    for (int depth = 0; end < text.size();) {
      depth += static_cast<int>(text[end] == opener) - static_cast<int>(text[end] == closer);
      ++end;
      if (depth == 0) break;
    }
    text.erase(start, end - start);
  };
  for (size_t at = 0; (at = text.find(" [with ", at)) != std::string::npos;) {
    erase_bracketed(at, at + 1, '[', ']');
  }
  for (size_t at = 0; (at = text.find(" {aka ", at)) != std::string::npos;) {
    erase_bracketed(at, at + 1, '{', '}');
  }
  for (size_t at = 0; (at = text.find("faro::", at)) != std::string::npos; ++at) {
    const size_t end = text.find_first_of("<>' ,()", at);
    if (end != std::string::npos && text[end] == '<') erase_bracketed(end, end, '<', '>');
  }
  static const std::regex kNoise(
      R"(static.assert(ion)? failed( due to requirement '[^']*')?:? |)"
      R"(\{anonymous\}::|__cxx11::|detail::| \[-(fpermissive|Werror=[-a-z]+)\])");
  text = std::regex_replace(text.substr(0, 4 * kLongestMessage), kNoise, "");
  return text.size() > kLongestMessage ? text.substr(0, kLongestMessage) + "..." : text;
}

// What the compiler's words mean for the commonest mistakes with Faro's API.
struct Advice {
  const char* pattern;  // For the message, a newline, and the source line that it quotes.
  const char* remedy;
};

constexpr std::array kAdvice = {
    Advice{R"(no matching .*Emitter::Emit\()",
           "Emit takes the Key and the Value of faro::Job<Key, Value>; a struct goes in braces"},
    Advice{"Output' has no member named 'Emit'",
           "a reducer writes its results with out.Write(...)"},
    Advice{"no return statement", "add one; the body of FARO_JOB returns its faro::Job"},
    Advice{"AnyJob", "the body of FARO_JOB has to return a faro::Job"},
    Advice{"'const faro::Group' as 'this'", "take the group as auto& group, not as const"},
    Advice{"faro::Group' has no member named '(size|empty|front|back)'",
           "a group is streamed: learn what you need of it in one loop over its records"},
    Advice{"from 'faro::Group::Entry'",
           "walk a group with: for (const auto& [key, value] : group)"},
    Advice{R"(non-static data member.*\n.*(By|Descending)\()",
           "name a field with &, as in &Key::field"},
    Advice{R"(expected primary-expression.*\n.*\.Parse<)",
           "take the line as faro::Line, not as auto"},
    Advice{R"(expected constructor.*\n.*FARO_JOB)", "start the file with #include <faro/job.h>"},
    Advice{R"(\n.*FARO_JOB\([^"])", "put the job's name in quotes"}};

std::string AdviceOn(const std::string& message, const std::string& quoted_source) {
  const std::string both = message + '\n' + quoted_source.substr(0, kLongestMessage);
  for (const auto& [pattern, remedy] : kAdvice) {
    if (std::regex_search(both, std::regex(pattern))) return std::string("\n") + remedy;
  }
  return {};
}

}  // namespace

CompilerComplaint FirstComplaint(std::string_view output, std::string_view library_folder) {
  static const std::regex kPlace(R"(^(.+?):(\d+):\d+: +(?:(?:fatal )?(error): )?)");
  CompilerComplaint complaint;
  std::string first_line;
  std::istringstream lines{std::string(output)};
  for (std::string line; std::getline(lines, line);) {
    if (first_line.empty()) first_line = line;
    if (const size_t at = line.find("undefined reference to"); at != std::string::npos) {
      return {Simplify(line.substr(at)) +
              "\ndefine it, or name its library with --cxxflags=-lNAME"};
    }
    const std::string start = line.substr(0, kLongestLineStart);
    std::smatch place;
    if (!std::regex_search(start, place, kPlace)) continue;
    const bool is_first_error = place[3].matched && complaint.message.empty();
    const bool is_own = !line.starts_with(library_folder) && !line.starts_with("/usr/") &&
                        !line.starts_with("In file") && !line.starts_with(' ');
    // The innermost of the author's lines in the chain that led to the error is the one to change.
    if (is_own && (is_first_error || complaint.line == 0)) {
      complaint.file = place[1];
      complaint.line = std::stoull(place[2]);
    }
    if (is_first_error) {
      complaint.message = Simplify(line.substr(static_cast<size_t>(place.length())));
      const auto next = lines.tellg();
      std::getline(lines, line);
      lines.seekg(next);
      complaint.message += AdviceOn(complaint.message, line);
    }
  }
  if (complaint.message.empty()) complaint.message = Simplify(first_line);
  return complaint;
}

}  // namespace faro
