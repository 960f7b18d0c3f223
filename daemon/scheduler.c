#include "daemon/scheduler.h"

void lane_enqueue(Lane *lane, Link *link, void *job, bool first)
{
    Share *share = lane->share;

    (first ? list_prepend : list_append)(&lane->claim.waiting, link, job);
    if (!lane->claim.link.list)
        list_append(&share->claim.waiting, &lane->claim.link, lane);
    if (!share->claim.link.list)
        list_append(&share->scheduler->claim.waiting, &share->claim.link, share);
}

static bool goes_before(const Claim *claim, const Claim *other)
{
    return claim->running != other->running ? claim->running < other->running
                                            : claim->last_turn < other->last_turn;
}

static Lane *best_lane(Share *share)
{
    Lane *best = NULL;

    for (Link *link = share->claim.waiting.first, *next; link; link = next) {
        Lane *lane = link->item;
        next = link->next;
        if (!lane->claim.waiting.count)
            lane_leave(lane);
        else if (!lane->held && (!best || goes_before(&lane->claim, &best->claim)))
            best = lane;
    }
    return best;
}

void lane_job_started(Lane *lane)
{
    lane->claim.running++;
    lane->share->claim.running++;
    lane->share->scheduler->claim.running++;
}

void *scheduler_next(Scheduler *scheduler)
{
    Lane *best = NULL;

    for (Link *link = scheduler->claim.waiting.first, *next; link; link = next) {
        Share *share = link->item;
        next = link->next;
        if ((share->most_running && share->claim.running >= share->most_running) ||
            (best && !goes_before(&share->claim, &best->share->claim)))
            continue;
        Lane *lane = best_lane(share);
        if (lane)
            best = lane;
        else if (!share->claim.waiting.count)
            share_leave(share);
    }
    if (!best)
        return NULL;
    best->claim.last_turn = best->share->claim.last_turn = ++scheduler->claim.last_turn;
    lane_job_started(best);
    return list_pop(&best->claim.waiting);
}

void lane_job_stopped(Lane *lane)
{
    lane->claim.running--;
    lane->share->claim.running--;
    lane->share->scheduler->claim.running--;
}

void lane_leave(Lane *lane)
{
    list_remove(&lane->claim.link);
}

void share_leave(Share *share)
{
    list_remove(&share->claim.link);
}
