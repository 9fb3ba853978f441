#pragma once

#include "common/hash.h"

/* Names a problem by its numbers, however its file spelt or packed them. No array may be NULL.
 * docs/datasets.md defines it; best known costs are keyed by it, so it must never change. */
Sha256 content_hash(const sheaf_arrays *arrays);
