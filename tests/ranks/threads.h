/* Ranks that are threads, so that the library's side is tested without MPI. */
#pragma once

#include <sheaf/ranks.h>

enum { MOST_THREADS = 4 };

typedef struct Member Member;

struct Member {
  /* Set by the test. The hooks may be NULL. */
  sheaf_problem *problem;
  sheaf_options *options;
  sheaf_transport transport;
  void (*before_solve)(Member *member);
  void (*after_exchange)(Member *member); /* of the solve */
  int mark;                               /* for the hooks */

  sheaf_solver *solver;
  sheaf_error error;
  int exchanges;   /* of the solve */
  int vector_sums; /* those among them that summed as much as a vector of the cameras */
  struct Team *team;
  int rank;
};

/* Creates each member's solver and solves. Fails the test if the members ever call different
 * collectives, or one leaves while others wait for it. Returns the error with which a member
 * abandoned the rest, if one did. */
sheaf_error run_members(Member *members, int count);
void free_members(Member *members, int count);
