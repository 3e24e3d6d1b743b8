/* The default number of threads, with mock cgroup folders. */
#include <sched.h>
#include <sys/stat.h>

#include "folder.h"
#include "kernels/cpu/threads.h"

/* Writes a file, and the folders above it. */
static void put(const char *path, const char *text) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char *folder = strndup(path, (size_t)(slash - path));
        mkdir(folder, 0700);
        free(folder);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static size_t quota(void) {
    return hk_cgroup_quota("groups", "mount");
}

TEST(version_2_takes_the_tightest_ancestor_and_rounds_up) {
    put("groups", "0::/batch/job\n");
    put("mount/batch/job/cpu.max", "max 100000\n");
    assert_int_equal(quota(), SIZE_MAX);
    put("mount/batch/cpu.max", "250000 100000\n");
    assert_int_equal(quota(), 3);
    put("mount/batch/job/cpu.max", "800000 100000\n");
    assert_int_equal(quota(), 3);
    put("mount/cpu.max", "1000 100000\n");
    assert_int_equal(quota(), 1);
}

TEST(version_1_reads_the_cpu_controller) {
    put("groups", "5:memory:/job\n4:cpuset:/job\n3:cpu,cpuacct:/job\n0::/\n");
    put("mount/cpu,cpuacct/job/cpu.cfs_period_us", "50000\n");
    put("mount/cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(quota(), SIZE_MAX);
    put("mount/cpu,cpuacct/job/cpu.cfs_quota_us", "200000\n");
    assert_int_equal(quota(), 4);
}

TEST(a_container_sees_its_own_group_at_the_root) {
    put("mount/cpu.max", "200000 100000\n");
    put("groups", "0::/\n");
    assert_int_equal(quota(), 2);
    put("groups", "0::/a/path/on/the/host");
    assert_int_equal(quota(), 2);
}

TEST(what_cannot_be_read_sets_no_limit) {
    assert_int_equal(quota(), SIZE_MAX);
    put("groups", "\nnonsense\n0:\n0::/\n");
    const char *texts[] = {"", "100000", "100000 0", "words"};
    for (size_t i = 0; i < LENGTH(texts); i++) {
        put("mount/cpu.max", texts[i]);
        assert_int_equal(quota(), SIZE_MAX);
    }
}

TEST(the_environment_and_the_affinity_only_lower_the_count) {
    unsetenv("OMP_NUM_THREADS");
    size_t allowed = hk_allowed_threads();
    assert_in_range(allowed, 1, sysconf(_SC_NPROCESSORS_CONF));
    const char *ignored[] = {"", "0", "-2", "many", "100000"};
    for (size_t i = 0; i < LENGTH(ignored); i++) {
        setenv("OMP_NUM_THREADS", ignored[i], 1);
        assert_int_equal(hk_allowed_threads(), allowed);
    }
    setenv("OMP_NUM_THREADS", "1,4", 1);
    assert_int_equal(hk_allowed_threads(), 1);

    setenv("OMP_NUM_THREADS", "8", 1);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(hk_allowed_threads(), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(version_2_takes_the_tightest_ancestor_and_rounds_up),
        IN_SCRATCH(version_1_reads_the_cpu_controller),
        IN_SCRATCH(a_container_sees_its_own_group_at_the_root),
        IN_SCRATCH(what_cannot_be_read_sets_no_limit),
        cmocka_unit_test(the_environment_and_the_affinity_only_lower_the_count)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
