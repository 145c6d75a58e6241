kernel __attribute__((reqd_work_group_size(LANES_IN_GROUP, 1, 1)))
void fused(Inputs inputs, global long *record, long first, long end, long resume,
    global const double *b0,
    global double *b1,
    global long *board) {
  local long shared[1];
  local int latest[3];
  local double partials_f64[LANES_IN_GROUP + 8];
  const int lane = get_local_id(0);
  int exit = 0, pause = 0;
  long fuel = end;
  #define SLOT(group) (board + 16 + (2 * (group) + turn) * 2)
  Counters *counters = (Counters *)board;
  local int roll[2];
  roll_call(counters, roll);
  const int rank = roll[0], groups = roll[1];
  if (rank >= groups) return;
  uint arrivals = 0, turn = 0;
  double r3 = as_double(in[0]);
  long r7;
  long r10;
  long r13;
  long r14;
  double r15;
  double r16;
  if (resume) {
    r3 = as_double(record[2]);
  }
  if (!resume || (resume >= 1 && resume <= 1)) {
    for (r7 = in[1]; resume || r7 < in[2]; r7++) {
      if (resume == 1) {
        r7 = record[5];
        resume = 0;
      } else if (!resume && (fuel -= 90) < 0) {
        grid_barrier(counters, arrivals += groups);
        fuel -= 1000;
        if (lane == 0 && rank == 0) {
          record[5] = r7;
        }
        pause = 1, exit = 1;
        goto done;
      }
      r3 = as_double(in[3]);
      r13 = mul_i64(r7, in[4]);
      {
        const double before3 = r3;
        const long first0 = 0, end0 = in[5], spared = fuel;
        int failed0 = 0;
        #pragma unroll 1
        for (int part = rank; part < get_num_groups(0); part += groups) {
          r3 = as_double(in[3]);
          #pragma unroll 1
          for (long item0 = first0 + part * LANES_IN_GROUP + lane; item0 < end0; item0 += get_global_size(0)) {
            r10 = item0;
            r14 = add_i64(r13, r10);
            r15 = b0[r14];
            r3 = r3 + r15;
          }
          partials_f64[lane] = r3;
          barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
          if (lane < 8) {
            partials_f64[LANES_IN_GROUP + lane] = (((partials_f64[lane + 0] + partials_f64[lane + 8]) + (partials_f64[lane + 16] + partials_f64[lane + 24])) + ((partials_f64[lane + 32] + partials_f64[lane + 40]) + (partials_f64[lane + 48] + partials_f64[lane + 56])));
          }
          barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
          r3 = as_double(in[3]) + (((partials_f64[LANES_IN_GROUP + 0] + partials_f64[LANES_IN_GROUP + 1]) + (partials_f64[LANES_IN_GROUP + 2] + partials_f64[LANES_IN_GROUP + 3])) + ((partials_f64[LANES_IN_GROUP + 4] + partials_f64[LANES_IN_GROUP + 5]) + (partials_f64[LANES_IN_GROUP + 6] + partials_f64[LANES_IN_GROUP + 7])));
          if (lane == 0) {
            SLOT(part)[0] = as_long(r3);
          }
        }
        grid_barrier(counters, arrivals += groups);
        fuel -= 1000;
        r3 = as_double(in[3]);
        #pragma unroll 1
        for (int part = lane; part < get_num_groups(0); part += LANES_IN_GROUP) r3 = r3 + as_double(SLOT(part)[0]);
        partials_f64[lane] = r3;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (lane < 8) {
          partials_f64[LANES_IN_GROUP + lane] = (((partials_f64[lane + 0] + partials_f64[lane + 8]) + (partials_f64[lane + 16] + partials_f64[lane + 24])) + ((partials_f64[lane + 32] + partials_f64[lane + 40]) + (partials_f64[lane + 48] + partials_f64[lane + 56])));
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        r3 = before3 + (((partials_f64[LANES_IN_GROUP + 0] + partials_f64[LANES_IN_GROUP + 1]) + (partials_f64[LANES_IN_GROUP + 2] + partials_f64[LANES_IN_GROUP + 3])) + ((partials_f64[LANES_IN_GROUP + 4] + partials_f64[LANES_IN_GROUP + 5]) + (partials_f64[LANES_IN_GROUP + 6] + partials_f64[LANES_IN_GROUP + 7])));
        turn ^= 1;
        fuel -= (end0 / 512 + 1) * (100);
      }
      r16 = r3;
      if (lane == 0 && rank == max(groups - 1, 0)) b1[r7] = r16;
    }
  }
  done:
  grid_barrier(counters, arrivals += groups);
  fuel -= 1000;
  if (lane == 0 && rank == 0) {
    if (counters->stalled) exit = -2, pause = 0;
    record[0] = exit, record[1] = pause;
    record[2] = as_long(r3);
  }
}
