#include "relq/output.h"
#include "support/testing.h"

#include <stdlib.h>
#include <sys/stat.h>

static relq_error error;

static void write_text(const char *path, const char *text, bool commit)
{
    relq_output *output;
    assert_ok(relq_output_open(path, &output, &error));
    fputs(text, relq_output_stream(output));
    assert_ok(relq_output_flush(output, &error));
    if (commit)
        assert_ok(relq_output_commit(output, &error));
    relq_output_free(output);
}

static off_t size_of(const char *path)
{
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    return facts.st_size;
}

TEST(only_a_commit_replaces_a_file_and_links_survive)
{
    char folder[] = "/tmp/relq-output-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    write_text("file", "old", true);
    write_text("file", "discarded", false);
    assert_int_equal(size_of("file"), 3);
    assert_int_equal(symlink("file", "link"), 0);
    write_text("link", "longer", true);
    assert_int_equal(size_of("file"), 6);
    unlink("link");
    unlink("file");
    assert_int_equal(rmdir(folder), 0); /* no temporary file is left */
}

TEST(failures_name_the_file_and_the_cause)
{
    relq_output *output;
    assert_refused(relq_output_open("/no/such/folder", &output, &error), RELQ_IO_FAILED,
                   "/no/such/folder: No such file");
    assert_ok(relq_output_open("/dev/full", &output, &error));
    fputs("text", relq_output_stream(output));
    assert_refused(relq_output_commit(output, &error), RELQ_IO_FAILED, "No space left");
    relq_output_free(output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_commit_replaces_a_file_and_links_survive),
        cmocka_unit_test(failures_name_the_file_and_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
