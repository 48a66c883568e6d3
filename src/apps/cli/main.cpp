#include "apps/cli/program.hpp"

int main(int argc, char** argv) {
  return calsweep::apps::run_program(argc, argv, calsweep::apps::add_every_command);
}
