/* A view is an image as the passes see it: P = R (X - c), then a lens. Its step (w, v, dk) moves
 * points in the camera's frame, P' = R(w) P + v, so it turns the camera about its own centre.
 *
 * The narrow family has the lens f (1 + k1 |p|^2 + k2 |p|^4) p + (cx, cy), with the last held. The
 * general one has any model's intrinsics, followed by the model's number. */
#pragma once

#include "model/camera_table.h"

enum { AT_CENTRE = 4, AT_LENS = 7, POSE_SIZE = 6 };
enum { NARROW_LENS = 3, NARROW_STATE = 12, GENERAL_STATE = 16 };

/* Passes read a rounded record of each view, which also holds the vector that they multiply.
 * Records of 32 floats would all start in the same bank of a GPU's cache. */
enum { NARROW_AT_STEP = 10, NARROW_RECORD = 20, GENERAL_AT_STEP = 16, GENERAL_RECORD = 36 };

#ifdef KERNEL_VARIANT
#include "backend/kernel.h" /* for GENERAL_LENS */
#if GENERAL_LENS
enum { LENS_SIZE = MAX_INTRINSICS, STATE_SIZE = GENERAL_STATE };
enum { AT_STEP = GENERAL_AT_STEP, RECORD_SIZE = GENERAL_RECORD };
#else
enum { LENS_SIZE = NARROW_LENS, STATE_SIZE = NARROW_STATE };
enum { AT_STEP = NARROW_AT_STEP, RECORD_SIZE = NARROW_RECORD };
#endif
enum { WIDTH = POSE_SIZE + LENS_SIZE, TRIANGLE = WIDTH * (WIDTH + 1) / 2 };
#endif
