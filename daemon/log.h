/* The daemon's log: one line of key=value pairs for each event, on standard error. */
#pragma once

/* After `event` come names and values in turn, then NULL. A NULL value is left out. Values are
 * quoted and escaped, so users' text cannot forge a line. */
__attribute__((sentinel)) void log_event(const char *level, const char *event, ...);
