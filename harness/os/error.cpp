#include "os/error.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace clgate {

void throw_errno(std::string_view what) {
  throw Error(fmt::format("{}: {}", what, std::generic_category().message(errno)));
}

}  // namespace clgate
