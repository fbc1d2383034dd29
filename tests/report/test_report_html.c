/* What a browser is not needed for; test_page.py has the rest. */
#include "fixture.h"
#include "relq/html.h"

#include <jansson.h>
#include <string.h>

enum { MOST_BYTES = 4 << 20 };

static relq_variable numbered(arena *owner, const char *name, uint32_t count)
{
    const char **labels = ARENA_NEW(owner, const char *, count);
    for (uint32_t l = 0; l < count; l++) {
        char text[16];
        labels[l] = arena_text(owner, text, (size_t)snprintf(text, sizeof text, "%u", l));
    }
    return (relq_variable){name, labels, count};
}

/* Checks that the maps count each verdict of each test once and keep few labels apart, and returns
 * how many are merged. */
static size_t check_maps(const fixture *made)
{
    const char *data = strstr(made->text, "id=\"page\">");
    assert_non_null(data);
    json_t *root = json_loads(strchr(data, '{'), JSON_DISABLE_EOF_CHECK, NULL), *map, *item;
    json_t *maps = json_object_get(json_object_get(root, "figures"), "maps");
    assert_int_equal(json_array_size(maps), made->analysis.test_count);
    size_t m, i, merged = 0;
    json_array_foreach(maps, m, map)
    {
        uint32_t found[3] = {0};
        json_array_foreach(json_object_get(map, "contexts"), i, item)
            found[json_integer_value(json_array_get(item, 0))]++;
        json_array_foreach(json_object_get(map, "tallies"), i, item) found[i % 3] +=
            (uint32_t)json_integer_value(item);
        merged += i > 0;
        json_array_foreach(json_object_get(map, "variables"), i, item)
        {
            char name = json_string_value(json_object_get(item, "name"))[0];
            if (made->counts.variables[name - 'a'].label_count < 10)
                assert_true(json_is_false(json_object_get(item, "merged")));
        }
        const relq_test *test = &made->tests[json_integer_value(json_object_get(map, "test"))];
        assert_memory_equal(found, test->verdict_counts, sizeof found);
    }
    json_decref(root);
    return merged;
}

static size_t merged_maps(const uint32_t *sizes, uint32_t count)
{
    static const char *const names[] = {"a", "b", "c", "d", "e", "f"};
    arena owner = {0};
    relq_variable variables[COUNT_OF(names)];
    for (uint32_t v = 0; v < count; v++)
        variables[v] = numbered(&owner, names[v], sizes[v]);
    fixture *made = fixture_new(variables, count);
    made->counts.first_outcome = ARENA_NEW(&owner, uint32_t, made->counts.pair_count + 1);
    made->counts.starts = ARENA_NEW(&owner, double, made->counts.state_count);
    for (uint32_t t = 0; t < count; t++)
        for (uint32_t c = 0; c < made->tests[t].context_count; c += 3)
            fixture_judge(made, t, c, 0.5, c % 2 ? RELQ_REASON_NONE : RELQ_REASON_FEW_VISITS);
    FILE *stream = capture(made);
    assert_int_equal(relq_report_html(&made->analysis, NULL, stream, &error), RELQ_OK);
    fclose(stream);
    print_message("%u variables: %zu bytes\n", count, made->size);
    assert_in_range(made->size, 1, MOST_BYTES);
    size_t merged = check_maps(made);
    fixture_free(made);
    arena_free(&owner);
    return merged;
}

static void a_million_states_make_a_small_page_that_counts_every_context(void **state)
{
    (void)state;
    assert_int_equal(merged_maps((uint32_t[]){100, 100, 100}, 3), 0);
    assert_int_equal(merged_maps((uint32_t[]){10, 10, 10, 10, 10, 10}, 6), 6);
    assert_int_equal(merged_maps((uint32_t[]){250, 250, 4, 4}, 4), 2);
    assert_int_equal(merged_maps((uint32_t[]){500000, 2}, 2), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_million_states_make_a_small_page_that_counts_every_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
