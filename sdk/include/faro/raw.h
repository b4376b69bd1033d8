// The record interface: a job as steps on batches of bytes, with its key layout chosen at run time.
// faro::Job is written on it. docs/record-interface.md is the guide.
#pragma once

#include <faro/detail/export.h>
#include <faro/raw/batcher.h>
#include <faro/raw/bytes.h>
#include <faro/raw/collectors.h>
#include <faro/raw/groups.h>
#include <faro/raw/program.h>
#include <faro/raw/ranges.h>
#include <faro/raw/sorted_runs.h>
#include <faro/raw/spool.h>
#include <faro/raw/table.h>
#include <faro/raw/writer.h>
