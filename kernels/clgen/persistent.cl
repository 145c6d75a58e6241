// OpenCL does not promise that the groups of a launch run at the same time. So they start with a roll call, and
// only those that have answered it take part. No result depends on how many they are.

// Whoever sees with acquire what release has added also sees all that its group wrote before. Patience counts such looks.
#ifdef __NV_CL_C_VERSION
// OpenCL 1.2 has no fence that reaches beyond a group.
void release(volatile global uint *counter) {
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" :: "l"(counter) : "memory");
}

uint acquire(volatile global uint *counter) {
  uint seen;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
  return seen;
}

#define ROLL_CALL_PATIENCE (1 << 12) // about 2 ms
#define BARRIER_PATIENCE (1L << 26)  // about half a minute
#else
// This is enough for a processor, on which the tests run.
void release(volatile global uint *counter) {
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_inc(counter);
}

uint acquire(volatile global uint *counter) { return atomic_add(counter, 0); }

#define ROLL_CALL_PATIENCE (1 << 17)
#define BARRIER_PATIENCE (1L << 32)
#endif

// The counters at the start of the board, which are 0 at each launch.
typedef volatile global struct { uint answered, taking_part, stalled, arrived; } Counters;

// roll_call leaves the group's rank in roll[0], and the number of groups that take part in roll[1]. That divides the
// number launched, so items that would have gone to the same group still do.
void roll_call(Counters *counters, local int *roll) {
  if (get_local_id(0) == 0) {
    const uint launched = get_num_groups(0);
    roll[0] = atomic_inc(&counters->answered);
    uint present = roll[0] + 1;
#pragma unroll 1
    for (int i = 0; i < ROLL_CALL_PATIENCE && present < launched && !counters->taking_part; i++) present = acquire(&counters->answered);
    while (launched % present) present--;
    // No group leaves before this is settled, so all that the first to settle it has counted are still running.
    const uint settled = atomic_cmpxchg(&counters->taking_part, 0, present);
    roll[1] = settled ? settled : present;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// grid_barrier returns once so many groups have arrived since the launch, and what they wrote can be read. If a
// device sets a running group aside for good, the others say so and wait no more.
void grid_barrier(Counters *counters, uint due) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    release(&counters->arrived);
#pragma unroll 1
    for (long i = 1; (int)(acquire(&counters->arrived) - due) < 0; i++) {
      if (i % 256 == 0 && (i > BARRIER_PATIENCE || counters->stalled)) {
        counters->stalled = 1;
        break;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
