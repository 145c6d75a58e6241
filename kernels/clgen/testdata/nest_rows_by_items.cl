kernel __attribute__((reqd_work_group_size(LANES_IN_GROUP, 1, 1)))
void fused(Inputs inputs, global long *record, long first, long end, long resume,
    global const double *b0,
    global double *b1) {
  local long shared[1];
  local int latest[3];
  const int lane = get_local_id(0);
  int exit = 0, pause = 0;
  long fuel = 50000000;
  double r3 = as_double(in[0]);
  long r7;
  long r10;
  long r13;
  long r14;
  double r15;
  double r16;
  {
    const long first0 = first, end0 = end;
    int failed0 = 0;
    for (long item0 = first0 + get_global_id(0); item0 < end0; item0 += get_global_size(0)) {
      fuel = 200000000;
      r7 = item0;
      r3 = as_double(in[2]);
      r13 = mul_i64(r7, in[3]);
      #pragma unroll 4
      for (r10 = 0L; r10 < in[4]; r10++) {
        r14 = add_i64(r13, r10);
        r15 = b0[r14];
        r3 = r3 + r15;
      }
      r16 = r3;
      b1[r7] = r16;
    }
    exit = failed0;
  }
  done:
  if (exit) record[0] = -1;
}
