#pragma once

#include <stdexcept>
#include <string_view>

namespace clgate {

/// clgate could not do its job: bad usage, a bad file, no device. The message is for the user; the exit status is 2.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws an Error that reads "<what>: <the text of errno>".
[[noreturn]] void throw_errno(std::string_view what);

}  // namespace clgate
