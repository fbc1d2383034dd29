#include "environments.h"

#include "console.h"

#include <string.h>
#include <unistd.h>

option_group environment_options(environment_choice *choice)
{
    *choice = (environment_choice){.map_seed = 1};
    return (option_group){
        "Environment:",
        {
            {"size", "N", "the side of the map (taxi 5, gridworld 10)", .small = &choice->size,
             .least = RELQ_MIN_MAP_SIZE},
            {"map-seed", "N", "taxi: for the walls, at sizes other than 5 (1)",
             .large = &choice->map_seed, .given = &choice->map_seed_given},
            {"fickle", NULL, "taxi: the passenger may change destination", .flag = &choice->fickle},
            {"goal", "cell|line", "gridworld: the goal's shape (cell)", .choice = &choice->goal,
             .given = &choice->goal_given},
            {"extra", "none|copy|random|noise|walk", "gridworld: a needless variable z (none)",
             .choice = &choice->extra},
        }};
}

bool environment_is_file(environment_choice *choice, const char *operand)
{
    choice->taxi = strcmp(operand, "taxi") == 0;
    bool gridworld = strcmp(operand, "gridworld") == 0, file = !choice->taxi && !gridworld;
    console_refuse_if(!choice->taxi && (choice->fickle || choice->map_seed_given),
                      "--fickle and --map-seed are for taxi");
    console_refuse_if(!gridworld && choice->goal_given, "--goal is for gridworld");
    console_refuse_if(!gridworld && choice->extra, "--extra is for gridworld");
    console_refuse_if(file && choice->size, "--size is for taxi and gridworld");
    /* A bare word is more likely a mistyped environment than a missing file. */
    if (file && !strpbrk(operand, "./-") && access(operand, F_OK) != 0)
        console_fail(RELQ_BAD_SETTING, "\"%s\" is not taxi, gridworld or a file", operand);
    if (!file && !choice->size)
        choice->size = choice->taxi ? RELQ_TAXI_SIZE : RELQ_GRIDWORLD_SIZE;
    return file;
}

relq_environment *environment_open(const environment_choice *choice, const relq_counts *data)
{
    relq_error error;
    relq_status status;
    relq_environment *environment = NULL;
    if (data)
        status = relq_environment_from_counts(data, &environment, &error);
    else if (choice->taxi)
        status = relq_environment_taxi(choice->size, choice->map_seed, choice->fickle, &environment,
                                       &error);
    else
        status = relq_environment_gridworld_extra(choice->size, choice->goal, choice->extra,
                                                  &environment, &error);
    console_require(status, &error);
    return environment;
}
