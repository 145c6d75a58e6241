// An MPI of one rank, with the standard ABI of version ABI_VERSION. It prints NAME as it starts, and aborts at a wrong handle.
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORLD = 0x101, FUNNELED = 1024 };

int MPI_Abi_get_version(int *major, int *minor) { *major = ABI_VERSION; *minor = 0; return 0; }

int MPI_Init_thread(void *argc, void *argv, int wanted, int *given) {
    assert(wanted == FUNNELED);
    *given = wanted;
    puts(NAME);
    return fflush(stdout);
}

int MPI_Comm_rank(intptr_t comm, int *rank) { assert(comm == WORLD); *rank = 0; return 0; }
int MPI_Comm_size(intptr_t comm, int *size) { assert(comm == WORLD); *size = 1; return 0; }
int MPI_Abort(intptr_t comm, int status) { assert(comm == WORLD); exit(status); }
int MPI_Finalize(void) { return 0; }

// One rank passes no data.
#define UNUSED(name) int name(void) { abort(); }
UNUSED(MPI_Test) UNUSED(MPI_Iallgather) UNUSED(MPI_Ialltoall) UNUSED(MPI_Ibcast) UNUSED(MPI_Isend) UNUSED(MPI_Irecv)
