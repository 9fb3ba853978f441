/* The program's commands. Each takes its own name as argv[0] and returns the exit status. */
#pragma once

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_BAD_USAGE = 2, EXIT_INCONCLUSIVE = 3 };

int command_solve(int argc, char **argv);
int command_datasets(int argc, char **argv);
int command_info(int argc, char **argv);
int command_convert(int argc, char **argv);
int command_sweep(int argc, char **argv);
int command_report(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_profile(int argc, char **argv);
