// A command line as the job page shows it, and as the journal keeps it.
#pragma once

#include <string>
#include <vector>

namespace faro {

// Puts *** for a URL's user and password, and for the value of a variable, a property, a parameter
// or a flag whose name is that of a secret, as in API_TOKEN=abc or --password abc.
std::string WithoutSecrets(std::string text);

// The same for the words after `faro`, and for every value of -cmdenv. It is quoted for a shell,
// and cut short after 4 KiB.
std::string ShownCommand(const std::vector<std::string>& words);

}  // namespace faro
