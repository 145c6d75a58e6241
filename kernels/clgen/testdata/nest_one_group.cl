kernel __attribute__((reqd_work_group_size(LANES_IN_GROUP, 1, 1)))
void fused(Inputs inputs, global long *record, long first, long end, long resume,
    global double *b0,
    global double *b1) {
  local long shared[1];
  local int latest[2];
  const int lane = get_local_id(0);
  record += get_group_id(0) * 4;
  int exit = 0, pause = 0;
  long fuel = end;
  long r5;
  long r7;
  double r8;
  long r10;
  double r11;
  double r12;
  long r14;
  double r15;
  if (resume) {
  }
  if (!resume || (resume >= 1 && resume <= 1)) {
    for (r5 = in[0]; resume || r5 < in[1]; r5++) {
      if (resume == 1) {
        r5 = record[2];
        resume = 0;
      } else if (!resume && (fuel -= 40) < 0) {
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (lane == 0) {
          record[2] = r5;
        }
        pause = 1, exit = 1;
        goto done;
      }
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      {
        const long first0 = 0, end0 = in[2], spared = fuel;
        int failed0 = 0;
        #pragma unroll 1
        for (long item0 = first0 + lane; item0 < end0; item0 += LANES_IN_GROUP) {
          r7 = item0;
          r8 = b0[r7];
          r10 = add_i64(1L, r7);
          r11 = b0[r10];
          r12 = r8 + r11;
          b1[r7] = r12;
        }
        fuel -= (end0 / LANES_IN_GROUP + 1) * (180);
      }
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      {
        const long first0 = 0, end0 = in[3], spared = fuel;
        int failed0 = 0;
        #pragma unroll 1
        for (long item0 = first0 + lane; item0 < end0; item0 += LANES_IN_GROUP) {
          r14 = item0;
          r15 = b1[r14];
          b0[r14] = r15;
        }
        fuel -= (end0 / LANES_IN_GROUP + 1) * (120);
      }
    }
  }
  done:
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (lane == 0) {
    record[0] = exit, record[1] = pause;
  }
}
