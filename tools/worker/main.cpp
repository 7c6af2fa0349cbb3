#include "check/worker_main.hpp"
#include "protocol/messages.hpp"
#include "worker/standalone.hpp"

int main(int argc, char** argv) {
  using namespace clgate;
  return argc == 2 && argv[1] == protocol::kWorkerFlag ? check::worker_main() : tools::standalone_main(argc, argv);
}
