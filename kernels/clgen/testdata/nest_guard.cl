kernel __attribute__((reqd_work_group_size(LANES_IN_GROUP, 1, 1)))
void fused(Inputs inputs, global long *record, long first, long end, long resume,
    global const double *b0,
    global const long *b1,
    global double *b2) {
  local long shared[1];
  local int latest[2];
  const int lane = get_local_id(0);
  int exit = 0, pause = 0;
  long fuel = 50000000;
  long r6;
  long r7;
  int r8;
  double r10;
  {
    const long first0 = first, end0 = end;
    int failed0 = 0;
    for (long item0 = first0 + get_global_id(0); item0 < end0; item0 += get_global_size(0)) {
      fuel = 200000000;
      r6 = item0;
      r7 = b1[r6];
      r8 = (ulong)r7 < (ulong)in[1];
      if (!r8) { failed0 = 1; goto after1; }
      r10 = b0[r7];
      b2[r6] = r10;
    }
    after1:;
    exit = failed0;
  }
  done:
  if (exit) record[0] = -1;
}
