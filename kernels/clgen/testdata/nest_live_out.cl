kernel __attribute__((reqd_work_group_size(LANES_IN_GROUP, 1, 1)))
void fused(Inputs inputs, global long *record, long first, long end, long resume,
    global const double *b0) {
  local long shared[4];
  local int latest[4];
  const int lane = get_local_id(0);
  record += get_group_id(0) * 8;
  int exit = 0, pause = 0;
  long fuel = 50000000;
  long r2 = in[0];
  long r3 = in[1];
  long r7;
  double r8;
  int r10;
  {
    int stamp0_3 = 0;
    const long first0 = first, end0 = end;
    int failed0 = 0;
    for (long item0 = first0 + get_global_id(0); item0 < end0; item0 += get_global_size(0)) {
      fuel = 200000000;
      r7 = item0;
      r8 = b0[r7];
      r10 = r8 < as_double(in[3]);
      if (r10) {
        r2 = r7;
        r3 = 1L;
        stamp0_3 = item0 - first0 + 1;
      }
    }
    for (int i = lane; i < 3; i += LANES_IN_GROUP) latest[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (failed0) atomic_max(latest + 0, 1);
    if (stamp0_3) atomic_max(latest + 2, stamp0_3);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (latest[0]) { exit = -1; goto done; }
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
    if (lane == 0) record[7] = stamp0_3;
  }
  done:
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (lane == 0) {
    record[0] = exit, record[1] = pause;
    record[2] = r2;
    record[5] = r3;
  }
}
