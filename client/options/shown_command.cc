#include "client/options/shown_command.h"

#include <re2/re2.h>

#include "common/text/text.h"

namespace faro {
namespace {

constexpr size_t kLongestShownCommand = 4096;

// How the name of a secret ends.
std::string SecretName() {
  return R"((?:secret|passw(?:or)?d|passphrase|token|credentials?|signature|authorization|)"
         R"((?:api|access|secret|private|account|encryption)[._-]?key|fs\.s3a\.[\w.-]*key))";
}

// Words are bytes, and need not be UTF-8.
RE2 SecretPattern(const std::string& pattern) { return {"(?i)" + pattern, RE2::Latin1}; }

}  // namespace

std::string WithoutSecrets(std::string text) {
  static const RE2 kUserOfUrl = SecretPattern(R"((://)[^/\s:@]*(?::[^\s@]*)?@)");
  static const RE2 kNamedValue =
      SecretPattern("(" + SecretName() + R"(=|(?:^|[\s'"])--?[\w-]*)" + SecretName() +
                    R"(\s+|bearer\s+)(?:'\\''[^']*'\\''|'[^']*'|"[^"]*"|[^\s'"&]+))");
  RE2::GlobalReplace(&text, kUserOfUrl, R"(\1***@)");
  RE2::GlobalReplace(&text, kNamedValue, R"(\1***)");
  return text;
}

std::string ShownCommand(const std::vector<std::string>& words) {
  // In these the value is the rest of the word, whatever it holds.
  static const RE2 kSecretSetting =
      SecretPattern(R"((?s)^(--?cmdenv=[^=]*=|(?:-[\w-]+=)?[\w.-]*)" + SecretName() + "=).*");
  static const RE2 kVariable = SecretPattern("(?s)^([^=]*=).*");
  std::string line = "faro";
  for (size_t i = 0; i < words.size() && line.size() <= kLongestShownCommand; ++i) {
    std::string word = words[i];
    const bool is_variable = i != 0 && (words[i - 1] == "-cmdenv" || words[i - 1] == "--cmdenv");
    RE2::Replace(&word, is_variable ? kVariable : kSecretSetting, R"(\1***)");
    line += ' ' + ShellQuote(WithoutSecrets(std::move(word)));
  }
  if (line.size() <= kLongestShownCommand) return line;
  return line.substr(0, StartOfCharacter(line, kLongestShownCommand)) + "...";
}

}  // namespace faro
