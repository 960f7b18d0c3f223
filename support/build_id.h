/* Which build this is. The id is a hash of the sources, made by packaging/build_id.py. */
#pragma once

extern const char build_version[];
extern const char build_id[];
