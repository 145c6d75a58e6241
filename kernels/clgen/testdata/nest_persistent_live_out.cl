kernel __attribute__((reqd_work_group_size(LANES_IN_GROUP, 1, 1)))
void fused(Inputs inputs, global long *record, long first, long end, long resume,
    global long *b0,
    global long *board) {
  local long shared[4];
  local int latest[4];
  const int lane = get_local_id(0);
  int exit = 0, pause = 0;
  long fuel = end;
  #define SLOT(group) (board + 16 + (2 * (group) + turn) * 7)
  Counters *counters = (Counters *)board;
  local int roll[2];
  roll_call(counters, roll);
  const int rank = roll[0], groups = roll[1];
  if (rank >= groups) return;
  uint arrivals = 0, turn = 0;
  long r2 = in[0];
  long r3 = in[1];
  long r7;
  long r9;
  long r11;
  long r12;
  int r15;
  if (resume) {
    r2 = record[2];
    r3 = record[5];
  }
  if (!resume || (resume >= 1 && resume <= 1)) {
    for (r7 = in[2]; resume || r7 < in[3]; r7++) {
      if (resume == 1) {
        r7 = record[8];
        resume = 0;
      } else if (!resume && (fuel -= 40) < 0) {
        grid_barrier(counters, arrivals += groups);
        fuel -= 1000;
        if (lane == 0 && rank == 0) {
          record[8] = r7;
        }
        pause = 1, exit = 1;
        goto done;
      }
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      {
        const long first0 = 0, end0 = in[4], spared = fuel;
        int failed0 = 0;
        #pragma unroll 1
        for (long item0 = first0 + lane; item0 < end0; item0 += LANES_IN_GROUP) {
          r9 = item0;
          b0[r9] = r7;
        }
        fuel -= (end0 / LANES_IN_GROUP + 1) * (80);
      }
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      {
        int stamp0_3 = 0;
        const long first0 = 0, end0 = in[5], spared = fuel;
        int failed0 = 0;
        fuel = 200000000;
        #pragma unroll 1
        for (long item0 = first0 + rank * LANES_IN_GROUP + lane; item0 < end0; item0 += groups * LANES_IN_GROUP) {
          fuel -= 90;
          r11 = item0;
          r12 = b0[r11];
          r15 = r12 < 0L;
          if (r15) {
            r2 = r11;
            r3 = 1L;
            stamp0_3 = item0 - first0 + 1;
          }
        }
        for (int i = lane; i < 3; i += LANES_IN_GROUP) latest[i] = 0;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (failed0) atomic_max(latest + 0, 1);
        atomic_max(latest + 1, (int)(200000000 - fuel));
        if (stamp0_3) atomic_max(latest + 2, stamp0_3);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (latest[0]) failed0 = 1;
        fuel = 200000000 - latest[1];
        if (stamp0_3 && stamp0_3 == latest[2]) {
          shared[0] = r3;
          shared[2] = r2;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if ((stamp0_3 = latest[2])) {
          r3 = shared[0];
          r2 = shared[2];
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (lane == 0) {
          SLOT(rank)[0] = failed0, SLOT(rank)[1] = fuel;
          SLOT(rank)[2] = stamp0_3;
          SLOT(rank)[3] = r3;
          SLOT(rank)[5] = r2;
        }
        grid_barrier(counters, arrivals += groups);
        fuel -= 1000;
        fuel = 200000000;
        stamp0_3 = 0;
        #pragma unroll 1
        for (int other = lane; other < groups; other += LANES_IN_GROUP) {
          failed0 |= SLOT(other)[0], fuel = min(fuel, SLOT(other)[1] - 1000);
          if (SLOT(other)[2] > stamp0_3) {
            stamp0_3 = SLOT(other)[2];
            r3 = SLOT(other)[3];
            r2 = SLOT(other)[5];
          }
        }
        turn ^= 1;
        for (int i = lane; i < 3; i += LANES_IN_GROUP) latest[i] = 0;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (failed0) atomic_max(latest + 0, 1);
        atomic_max(latest + 1, (int)(200000000 - fuel));
        if (stamp0_3) atomic_max(latest + 2, stamp0_3);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (latest[0]) { exit = -1; goto done; }
        fuel = spared - latest[1];
        if (stamp0_3 && stamp0_3 == latest[2]) {
          shared[0] = r3;
          shared[2] = r2;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if ((stamp0_3 = latest[2])) {
          r3 = shared[0];
          r2 = shared[2];
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      }
    }
  }
  done:
  grid_barrier(counters, arrivals += groups);
  fuel -= 1000;
  if (lane == 0 && rank == 0) {
    if (counters->stalled) exit = -2, pause = 0;
    record[0] = exit, record[1] = pause;
    record[2] = r2;
    record[5] = r3;
  }
}
