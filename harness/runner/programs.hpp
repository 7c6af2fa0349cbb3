#pragma once

// The C program for a failure: its calls are recorded, shrunk and confirmed, each time in a fresh worker.

#include <string>

#include "model/results.hpp"
#include "os/own_files.hpp"
#include "runner/supervisor.hpp"

namespace clgate::runner {

struct Program {
  os::Path file;
  std::string obstacle;  ///< why there is none
};

/// For the job's one check, which failed like this. `title` begins the program's comment.
Program write_program(Workers& workers, const protocol::Job& job, const model::Observation& failure,
                      const std::string& title, os::OwnFiles& files);

/// Gives each block of broken contracts in judged results a program, or the reason why it has none.
void add_programs(model::DeviceResult& result, const Supervisor& supervisor, os::OwnFiles& files, Progress& progress);

}  // namespace clgate::runner
