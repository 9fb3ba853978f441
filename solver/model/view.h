/* A view is an image as the passes see it: P = R (X - c), then a lens. Its step (w, v, dk) moves
 * points in the camera's frame, P' = R(w) P + v, so it turns the camera about its own centre.
 *
 * Its state is its frame (a quaternion and c), then its lens: focal lengths, coefficients of the
 * distortion, and the principal point. The narrow family has the lens
 * f (1 + k1 |p|^2 + k2 |p|^4) p + (cx, cy), with the last held. The general one has room for every
 * model, and before the lens its kind: twice its distortion's number, plus 1 if the second focal
 * length is in use. */
#pragma once

#include "model/camera_table.h"

enum { AT_CENTRE = 4, FRAME_SIZE = 7, POSE_SIZE = 6 };
enum { NARROW_AT_LENS = FRAME_SIZE, NARROW_LENS = 3, NARROW_STATE = 12 };
enum { AT_KIND = FRAME_SIZE, GENERAL_AT_LENS = AT_KIND + 1, GENERAL_STATE = 18 };
enum { GENERAL_FOCALS = 2, GENERAL_PRINCIPAL = GENERAL_FOCALS + COEFFICIENTS };

/* Passes read a rounded record of each view: its state up to the principal point, with a narrow
 * one's rotation as in swing.h. A general record goes on with the step that products multiply; a
 * narrow view has that in a second, folded one (scene/product_records.h). States or records of 128
 * bytes would all start in the same bank of a GPU's cache. */
enum { NARROW_RECORD = 12, FOLDED_RECORD = 16, GENERAL_RECORD = 28 };

#ifdef KERNEL_VARIANT
#include "backend/kernel.h" /* for GENERAL_LENS */
#if GENERAL_LENS
enum { AT_LENS = GENERAL_AT_LENS, LENS_SIZE = MAX_INTRINSICS, STATE_SIZE = GENERAL_STATE };
enum { AT_PRINCIPAL_POINT = AT_LENS + GENERAL_PRINCIPAL, RECORD_SIZE = GENERAL_RECORD };
#else
enum { AT_LENS = NARROW_AT_LENS, LENS_SIZE = NARROW_LENS, STATE_SIZE = NARROW_STATE };
enum { AT_PRINCIPAL_POINT = AT_LENS + NARROW_LENS, RECORD_SIZE = NARROW_RECORD };
#endif
enum { AT_STEP = AT_PRINCIPAL_POINT, USED_STATE = AT_PRINCIPAL_POINT + 2 };
enum { WIDTH = POSE_SIZE + LENS_SIZE, TRIANGLE = WIDTH * (WIDTH + 1) / 2 };
#endif
