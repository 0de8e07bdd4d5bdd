// Answers a view's query into its framebuffer and its planes, but for the labels.
#pragma once

#include "renderer/views/take.h"

bool ff_answer_query(ff_take *take, ff_error *error);
