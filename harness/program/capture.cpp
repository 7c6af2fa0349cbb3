#include "program/capture.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <thread>

#include "model/text.hpp"
#include "os/error.hpp"
#include "os/guest.hpp"
#include "os/pages.hpp"
#include "os/terminal.hpp"
#include "program/launch.hpp"
#include "program/traffic.hpp"
#include "protocol/layer.hpp"
#include "protocol/own_checks.hpp"
#include "sequence/text.hpp"

namespace clgate::program {
namespace {

using protocol::CapturedCalls;

CapturedCalls& calls_in(const os::Pages& ring) { return *reinterpret_cast<CapturedCalls*>(ring.bytes().data()); }

os::Pages make_ring(const os::Path& file) {
  os::write_file(file, std::string(sizeof(CapturedCalls), '\0'));
  const os::Descriptor opened(::open(file.c_str(), O_RDWR | O_CLOEXEC));
  if (!opened.is_open()) throw_errno("cannot open " + file.string());
  os::Pages ring = os::Pages::shared(opened.number(), sizeof(CapturedCalls));
  pthread_mutexattr_t kind;
  ::pthread_mutexattr_init(&kind);
  ::pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  ::pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  ::pthread_mutex_init(&calls_in(ring).writing, &kind);
  return ring;
}

os::Ending run_captured(os::Launch launch, Traffic& traffic) {
  const os::TemporaryFolder folder;
  const os::Path file = std::filesystem::absolute(folder.path() / "calls");
  const os::Pages ring = make_ring(file);
  CapturedCalls& calls = calls_in(ring);
  launch.environment[protocol::kCaptureVariable] = file;

  os::Guest guest(launch);
  for (std::uint64_t taken = 0;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    const std::optional<os::Ending> ending = guest.poll();
    for (const std::uint64_t written = calls.written; taken < written; ++taken) traffic.take(calls.at(taken));
    calls.taken = taken;
    if (ending) return *ending;
  }
}

void say(const std::string& text) { os::print(stderr, fmt::format("clgate: {}\n", model::clean_text(text))); }

}  // namespace

Capture capture(const std::vector<std::string>& command, const os::Path& file) {
  if (file.extension() != ".seq" || std::filesystem::is_directory(file))
    throw Error(fmt::format("--to {}: name a file that ends in .seq", model::shell_word(file.string())));
  protocol::check_own_name(file.stem(), file);
  const os::Launch launch = launch_with_layer(command);
  const os::Path folder = file.has_parent_path() ? file.parent_path() : ".";
  os::prepare_folder(folder);

  Traffic traffic;
  const os::Ending ending = run_captured(launch, traffic);
  const sequence::Sequence commands = traffic.end();
  std::vector<std::string> notes = traffic.losses();
  if (ending.signal != 0) notes.push_back(fmt::format("{} ended the program", os::signal_name(ending.signal)));
  const std::string listed = notes.empty() ? "" : "\n  " + model::join(notes, "\n  ");
  if (commands.commands.empty()) {
    say(fmt::format("{} was not written, since {}{}", file.string(),
                    traffic.was_loaded() ? "the program made no memory command to keep" : kLayerNotLoaded, listed));
    return {ending, false};
  }

  // The arguments may hold secrets, and the file is meant to be committed.
  notes.insert(notes.begin(),
               {fmt::format("The memory commands of {} deliver the right bytes", launch.program.filename().string()),
                fmt::format("Captured from {}. A line runs once, and counts in the rate as often as its times says.",
                            model::count_of(traffic.commands(), "call", "calls")),
                "Lines with times=0 are not the program's: they supply or read data, so that it can be checked."});
  os::write_file(file, to_file_text(commands, notes, true));
  say(fmt::format("wrote {}, with {} for {}{}\nTo record its rate: clgate baseline update --checks {} --filter Own",
                  file.string(), model::count_of(commands.commands.size(), "line", "lines"),
                  model::count_of(traffic.commands(), "call", "calls"), listed, model::shell_word(folder.string())));
  return {ending, true};
}

}  // namespace clgate::program
