/* A command gets the words from its own name on, and returns only when it has done its job. */
#ifndef RELQ_CLI_COMMANDS_H
#define RELQ_CLI_COMMANDS_H

void command_analyze(int argc, const char **argv);
void command_abstract(int argc, const char **argv);
void command_transfer(int argc, const char **argv);
void command_explore(int argc, const char **argv);
void command_import(int argc, const char **argv);
void command_export(int argc, const char **argv);
void command_inspect(int argc, const char **argv);
void command_vrl(int argc, const char **argv);
void command_nrl(int argc, const char **argv);
void command_qtest(int argc, const char **argv);
void command_devices(int argc, const char **argv);

#endif
