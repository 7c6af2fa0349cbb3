#include "model/version.hpp"

#include <cstring>
#include <string>

namespace clgate::model {

std::string_view version() { return CLGATE_VERSION; }

bool is_newer(std::string_view candidate, std::string_view reference) {
  return ::strverscmp(std::string(candidate).c_str(), std::string(reference).c_str()) > 0;
}

}  // namespace clgate::model
