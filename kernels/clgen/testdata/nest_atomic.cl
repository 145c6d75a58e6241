kernel __attribute__((reqd_work_group_size(LANES_IN_GROUP, 1, 1)))
void fused(Inputs inputs, global long *record, long first, long end, long resume,
    global const long *b0,
    global long *b1) {
  local long shared[1];
  local int latest[2];
  const int lane = get_local_id(0);
  int exit = 0, pause = 0;
  long fuel = 50000000;
  long r5;
  long r6;
  long r8;
  long r9;
  {
    const long first0 = first, end0 = end;
    int failed0 = 0;
    for (long item0 = first0 + get_global_id(0); item0 < end0; item0 += get_global_size(0)) {
      fuel = 200000000;
      r5 = item0;
      r6 = b0[r5];
      atomically_add_i64((global long *)(b1 + r6) + 0, 1L, 0L);
    }
    exit = failed0;
  }
  done:
  if (exit) record[0] = -1;
}
