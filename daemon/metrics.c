#include "daemon/metrics.h"

#include <inttypes.h>

static const uint64_t bucket_microseconds[LATENCY_BUCKET_COUNT - 1] = {
    1000, 2500, 10000, 25000, 100000, 250000, 1000000, 2500000, 10000000, 60000000, 600000000};

void metrics_count_job(Metrics *metrics, Status status, bool reused, uint64_t microseconds)
{
    size_t bucket = 0;

    while (bucket < COUNT_OF(bucket_microseconds) && microseconds > bucket_microseconds[bucket])
        bucket++;
    metrics->latencies[bucket]++;
    metrics->total_microseconds += microseconds;
    metrics->by_status[status]++;
    metrics->reused += reused;
}

static void introduce(Buffer *text, const char *name, const char *type, const char *help)
{
    buffer_printf(text, "# HELP shadercd_%s %s\n# TYPE shadercd_%s %s\n", name, help, name, type);
}

static void render_latencies(const Metrics *metrics, Buffer *text)
{
    uint64_t count = 0;

    introduce(text, "job_seconds", "histogram", "From a job's arrival to its result.");
    for (size_t i = 0; i < LATENCY_BUCKET_COUNT; i++) {
        count += metrics->latencies[i];
        buffer_append_string(text, "shadercd_job_seconds_bucket{le=\"");
        if (i < COUNT_OF(bucket_microseconds))
            buffer_printf(text, "%g", (double)bucket_microseconds[i] / 1e6);
        else
            buffer_append_string(text, "+Inf");
        buffer_printf(text, "\"} %" PRIu64 "\n", count);
    }
    buffer_printf(text, "shadercd_job_seconds_sum %.6f\nshadercd_job_seconds_count %" PRIu64 "\n",
                  (double)metrics->total_microseconds / 1e6, count);
}

void metrics_render(const Metrics *metrics, const Gauges *gauges, Buffer *text)
{
    const struct {
        const char *name, *type, *help;
        uint64_t value;
    } plain[] = {
        {"queue_depth", "gauge", "Jobs that have arrived and are not running.", gauges->waiting},
        {"jobs_running", "gauge", "Jobs that hold a worker.", gauges->running},
        {"workers", "gauge", "Jobs that may run at once.", gauges->workers},
        {"templates", "gauge", "Warm templates.", gauges->templates},
        {"connections", "gauge", "Open connections.", gauges->connections},
        {"buffered_bytes", "gauge", "Requests, files and unread results held.",
         gauges->buffered_bytes},
        {"jobs_reused_total", "counter", "Jobs answered without compiling.", metrics->reused},
        {"jobs_remote_hits_total", "counter", "Jobs answered from the shared cache.",
         gauges->jobs.remote_hits},
        {"jobs_remote_total", "counter", "Jobs that the farm compiled for us.",
         gauges->jobs.remote},
        {"redis_connected", "gauge", "1 while the server answers.", gauges->redis.is_connected},
        {"redis_hits_total", "counter", "Look-ups that found an entry.", gauges->redis.hits},
        {"redis_misses_total", "counter", "Look-ups that found none.", gauges->redis.misses},
        {"redis_writes_total", "counter", "Entries written.", gauges->redis.writes},
        {"redis_errors_total", "counter", "Failures, refusals and wrong values.",
         gauges->redis.errors},
        {"farm_jobs_sent_total", "counter", "Jobs sent to the farm.", gauges->redis.jobs_sent},
        {"farm_jobs_taken_total", "counter", "Jobs taken from it.", gauges->redis.jobs_taken},
        {"crashes_total", "counter", "Jobs whose compiler crashed.",
         metrics->by_status[STATUS_CRASHED]},
        {"lost_workers_total", "counter", "Runs repeated because a worker was lost.",
         metrics->lost_workers},
        {"reloads_total", "counter", "Reloads that took effect.", metrics->reloads},
    };

    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        introduce(text, plain[i].name, plain[i].type, plain[i].help);
        buffer_printf(text, "shadercd_%s %" PRIu64 "\n", plain[i].name, plain[i].value);
    }
    introduce(text, "jobs_total", "counter", "Jobs answered, by status.");
    for (Status status = 0; status < STATUS_UNAVAILABLE; status++)
        buffer_printf(text, "shadercd_jobs_total{status=\"%s\"} %" PRIu64 "\n", status_name(status),
                      metrics->by_status[status]);
    render_latencies(metrics, text);
}
