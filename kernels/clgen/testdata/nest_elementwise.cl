kernel __attribute__((reqd_work_group_size(LANES_IN_GROUP, 1, 1)))
void fused(Inputs inputs, global long *record, long first, long end, long resume,
    global float *b0) {
  local long shared[1];
  local int latest[3];
  const int lane = get_local_id(0);
  int exit = 0, pause = 0;
  long fuel = 50000000;
  float r3 = as_float2(in[0]).x;
  long r7;
  float r8;
  long r10;
  float r11;
  float r12;
  float r13;
  float r14;
  {
    const long first0 = first, end0 = end;
    int failed0 = 0;
    const long item0 = first0 + get_global_id(0);
    if (item0 < end0) {
      fuel = 200000000;
      r7 = item0;
      r8 = b0[r7];
      r3 = r8;
      #pragma unroll 8
      for (int trip = 0, trips = in[2] - 0L; trip < trips; trip++) {
        r10 = 0L + trip;
        r11 = r3;
        r12 = r11 * r11;
        r13 = r12 + as_float2(in[3]).x;
        r3 = r13;
      }
      r14 = r3;
      b0[r7] = r14;
      if (item0 == end0 - 1) {
      }
    }
    exit = failed0;
  }
  done:
  if (exit) record[0] = -1;
}
