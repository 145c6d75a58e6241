kernel __attribute__((reqd_work_group_size(LANES_IN_GROUP, 1, 1)))
void fused(Inputs inputs, global long *record, long first, long end, long resume,
    global const float *b0,
    global const long *b1,
    global float *b2) {
  local long shared[1];
  local int latest[3];
  const int lane = get_local_id(0);
  int exit = 0, pause = 0;
  long fuel = 50000000;
  float r2 = as_float2(in[0]).x;
  long r6;
  long r9;
  long r10;
  long r11;
  int r13;
  float r15;
  float r16;
  float r17;
  float r18;
  {
    const long first0 = first, end0 = end;
    int failed0 = 0;
    for (long item0 = first0 + get_global_id(0); item0 < end0; item0 += get_global_size(0)) {
      fuel = 200000000;
      r6 = item0;
      r2 = as_float2(in[2]).x;
      {
        const int trips = min(max(in[3], 0L), (long)((int)max(fuel, 0L) / 160));
        #pragma unroll 16
        for (int trip = 0; trip < trips; trip++) {
          r9 = trip;
          int safe = 1;
          r10 = b1[r9];
          r11 = add_i64(r6, r10);
          r13 = (ulong)r11 < (ulong)in[4];
          safe &= r13;
          r15 = r2;
          r16 = safe ? b0[r11] : 0;
          r17 = r15 + r16;
          r2 = r17;
          failed0 |= !safe;
        }
        fuel -= (long)trips * 160;
        if (failed0 || trips < in[3]) { failed0 = 1; goto after1; }
      }
      r18 = r2;
      b2[r6] = r18;
    }
    after1:;
    exit = failed0;
  }
  done:
  if (exit) record[0] = -1;
}
