kernel __attribute__((reqd_work_group_size(LANES_IN_GROUP, 1, 1)))
void fused(Inputs inputs, global long *record, long first, long end, long resume,
    global long *b0) {
  local long shared[1];
  local int latest[2];
  const int lane = get_local_id(0);
  int exit = 0, pause = 0;
  long fuel = 50000000;
  long r6;
  long r8;
  long r11;
  long r12;
  long r13;
  {
    const long first0 = first, end0 = end;
    int failed0 = 0;
    for (long item0 = first0 + get_global_id(0); item0 < end0; item0 += get_global_size(0)) {
      fuel = 200000000;
      r6 = item0;
      r8 = r6;
      r6 = quotient(r6, max(in[1], 1L));
      r8 -= r6 * max(in[1], 1L);
      r11 = mul_i64(r6, in[2]);
      if (r8 < in[1]) {
        r12 = add_i64(r11, r8);
        r13 = mul_i64(r6, r8);
        b0[r12] = r13;
      }
    }
    exit = failed0;
  }
  done:
  if (exit) record[0] = -1;
}
