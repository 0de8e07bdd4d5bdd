// Structs with all that they point to, as flat bytes for another process of the same build.
// Writing appends one record; check the buffer's `failed`. Reading takes exactly one record, at any
// alignment, checks every length, and returns one block for free(), or NULL. Any thread.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/pack.h"
#include "protocol/pose_table.h"
#include "protocol/report.h"

typedef FF_LIST(ff_recipe) ff_recipes;

void ff_record_write_entry(ff_buffer *buffer, const ff_entry *entry);
void ff_record_write_view(ff_buffer *buffer, const ff_view *view);
void ff_record_write_moves(ff_buffer *buffer, const ff_node_moves *moves);
void ff_record_write_table(ff_buffer *buffer, const ff_pose_table *table);
void ff_record_write_report(ff_buffer *buffer, const ff_report *report);
void ff_record_write_recipes(ff_buffer *buffer, const ff_recipe *recipes, size_t count);

ff_entry *ff_record_read_entry(ff_bytes record, ff_error *error);
ff_view *ff_record_read_view(ff_bytes record, ff_error *error);
ff_view *ff_record_copy_view(const ff_view *view, ff_error *error);
ff_node_moves *ff_record_read_moves(ff_bytes record, ff_error *error);
ff_pose_table *ff_record_read_table(ff_bytes record, ff_error *error);
ff_report *ff_record_read_report(ff_bytes record, ff_error *error);
ff_recipes *ff_record_read_recipes(ff_bytes record, ff_error *error);
