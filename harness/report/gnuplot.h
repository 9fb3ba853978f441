#pragma once

#include "report/document.h"
#include "report/output.h"

/* Runs the scripts of the document's figures, side by side. Without gnuplot it says so and draws
 * nothing; false, after a message, only if gnuplot fails. */
bool draw_figures(Document *document, Output *output);
