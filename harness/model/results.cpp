#include "model/results.hpp"

#include "model/text.hpp"

namespace clgate::model {

const std::string& message_of(const CheckResult& check) {
  return check.judgement.message.empty() ? check.observation.detail : check.judgement.message;
}

std::string cause_of(const CheckResult& check) {
  return gist_of(check.judgement.cause.empty() ? message_of(check) : check.judgement.cause);
}

}  // namespace clgate::model
