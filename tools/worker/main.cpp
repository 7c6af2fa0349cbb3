#include "check/worker_main.hpp"
#include "memory/own_check.hpp"
#include "protocol/messages.hpp"
#include "worker/standalone.hpp"

int main(int argc, char** argv) {
  using namespace clgate;
  return argc == 2 && argv[1] == protocol::kWorkerFlag ? check::worker_main(memory::run_own_check)
                                                       : tools::standalone_main(argc, argv);
}
