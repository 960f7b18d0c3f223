#include "tests/unit/unit.h"

#include "daemon/scheduler.h"

/* Lanes 0 and 1 belong to one share, and lane 2 to another. */
typedef struct {
    Scheduler scheduler;
    Share shares[2];
    Lane lanes[3];
    Link links[64];
    size_t link_count;
} World;

static void world_start(World *world)
{
    *world = (World){};
    for (size_t i = 0; i < 3; i++) {
        world->lanes[i].share = &world->shares[i / 2];
        world->lanes[i].share->scheduler = &world->scheduler;
    }
}

/* A job here is a pointer to its lane. */
static void enqueue(World *world, size_t lane, int count)
{
    while (count--)
        lane_enqueue(&world->lanes[lane], &world->links[world->link_count++], &world->lanes[lane],
                     false);
}

static void assert_turns(World *world, const char *lanes)
{
    for (; *lanes; lanes++)
        assert_ptr_equal(scheduler_next(&world->scheduler),
                         *lanes == '-' ? NULL : &world->lanes[*lanes - '0']);
}

static void a_lone_compile_overtakes_a_batch(void **state)
{
    World world;

    world_start(&world);
    enqueue(&world, 0, 9);
    assert_turns(&world, "00");
    enqueue(&world, 1, 1);
    assert_turns(&world, "100");
}

static void more_connections_gain_a_share_nothing(void **state)
{
    World world;

    world_start(&world);
    for (size_t lane = 0; lane < 3; lane++)
        enqueue(&world, lane, 4);
    assert_turns(&world, "021202120101-");
}

static void a_held_lane_and_a_full_share_wait(void **state)
{
    World world;

    world_start(&world);
    world.lanes[0].held = true;
    world.shares[1].most_running = 1;
    enqueue(&world, 0, 1);
    enqueue(&world, 2, 2);
    assert_turns(&world, "2-");
    lane_job_stopped(&world.lanes[2]);
    assert_turns(&world, "2-");
    world.lanes[0].held = false;
    assert_turns(&world, "0-");
}

static void every_job_runs_once_unless_withdrawn(void **state)
{
    uint64_t seed = 1;
    World world;
    size_t waiting = 0;

    world_start(&world);
    for (int step = 0; step < 20000; step++) {
        Link *link = &world.links[random_below(&seed, 16)];
        Lane *lane = &world.lanes[random_below(&seed, 3)];
        if (random_below(&seed, 2)) {
            lane = scheduler_next(&world.scheduler);
            assert_int_equal(lane != NULL, waiting > 0);
            if (lane)
                lane_job_stopped(lane);
            waiting -= lane != NULL;
        } else if (link->list) {
            list_remove(link);
            waiting--;
        } else {
            lane_enqueue(lane, link, lane, random_below(&seed, 2));
            waiting++;
        }
    }
    assert_int_equal(world.scheduler.claim.running, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_compile_overtakes_a_batch),
        cmocka_unit_test(more_connections_gain_a_share_nothing),
        cmocka_unit_test(a_held_lane_and_a_full_share_wait),
        cmocka_unit_test(every_job_runs_once_unless_withdrawn),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
