/* The methods that need nothing of the observations but sums of the cameras' vectors and blocks. */
#pragma once

#include "options/options.h"

/* Replaces `auto` by such methods, and refuses the others. */
sheaf_status choose_rank_methods(sheaf_options *options, sheaf_error *error);
