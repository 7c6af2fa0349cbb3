#include "memory/refusals.hpp"

#include <cctype>

#include "device/errors.hpp"
#include "memory/leaks.hpp"
#include "memory/user_event_block.hpp"

namespace clgate::memory {

Session& foreign_session() {
  struct Foreign : Session {
    Foreign() : Session({session().device()}) {}
  };
  return kept<Foreign>();
}

void assert_refused(const Invalid& invalid, const std::function<void(const Call&)>& issue) {
  constexpr std::int64_t kMostRounds = 256;
  const Drained before_block_goes;
  UserEventBlock block;
  queue().enqueueBarrierWithWaitList(block.list());
  block.hold_for_good();
  const auto refuse = [&](const char* when) {
    const Assertion refused = fails_with(invalid, [&] { issue({.wait = block.list()}); });
    if (!refused && refused.failure.error.empty()) assert_before_commands_run(refused);
    assert_that(refused, when);
  };
  refuse("");
  if (can_watch_heap()) assert_heap_levels_off([&](Destructors&) { refuse("when it is repeated"); }, kMostRounds);
}

BadCall::BadCall(const std::string& call, const std::string& flaw, std::initializer_list<cl_int> errors,
                 std::function<cl_int(const Call&)> attempt)
    : name(call + "_" + flaw), function("cl" + call), what(function + " ("), allowed(errors), make(std::move(attempt)) {
  for (const unsigned char letter : flaw) {
    if (std::isupper(letter) != 0 && what.back() != '(') what += ' ';
    what += static_cast<char>(std::tolower(letter));
  }
  what += ')';
}

void BadCall::assert_refused() const {
  memory::assert_refused({what.c_str(), allowed.front(), allowed.back()}, [&](const Call& held) {
    try {
      succeed(function.c_str(), make(held));
    } catch (const cl::Error& error) {
      if (error.what() == function) throw;
      stop(failed_call(error.what(), error_name(error.err())));  // the set-up failed, which is no refusal
    }
  });
}

}  // namespace clgate::memory
