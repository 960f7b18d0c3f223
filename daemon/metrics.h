/* Figures on the daemon's work, as Prometheus text. They name no tenant and no file. */
#pragma once

#include "daemon/remote/remote.h"
#include "daemon/tenant.h"
#include "protocol/status.h"
#include "support/bytes.h"

enum {
    LATENCY_BUCKET_COUNT = 12
};

typedef struct {
    uint64_t by_status[STATUS_COUNT];
    uint64_t reused, lost_workers, reloads;
    uint64_t latencies[LATENCY_BUCKET_COUNT]; /* each job in its first bucket that fits */
    uint64_t total_microseconds;
} Metrics;

typedef struct {
    size_t waiting, running, connections, buffered_bytes, templates, workers;
    JobCounts jobs;
    RemoteFigures redis;
} Gauges;

void metrics_count_job(Metrics *metrics, Status status, bool reused, uint64_t microseconds);
void metrics_render(const Metrics *metrics, const Gauges *gauges, Buffer *text);
