#include "check/worker_main.hpp"
#include "protocol/messages.hpp"
#include "worker/bare_main.hpp"

int main(int argc, char** argv) {
  using namespace clgate;
  return argc == 2 && argv[1] == protocol::kWorkerFlag ? check::worker_main() : check::bare_main(argc, argv);
}
