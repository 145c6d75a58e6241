// Philox4x32-10. An element's number in its stream fixes its bits, on every device.

uint4 philox(ulong seed, ulong stream, ulong block) {
  uint4 c = (uint4)((uint)block, (uint)(block >> 32), (uint)stream, (uint)(stream >> 32));
  uint k0 = (uint)seed, k1 = (uint)(seed >> 32);
#pragma unroll
  for (int round = 0; round < 10; round++) {
    ulong p0 = (ulong)0xD2511F53u * c.x, p1 = (ulong)0xCD9E8D57u * c.z;
    c = (uint4)((uint)(p1 >> 32) ^ c.y ^ k0, (uint)p1, (uint)(p0 >> 32) ^ c.w ^ k1, (uint)p0);
    k0 += 0x9E3779B9u;
    k1 += 0xBB67AE85u;
  }
  return c;
}

// One block gives four floats or two doubles.
void uniform_block(ulong seed, ulong stream, ulong block, real *out) {
  uint4 c = philox(seed, stream, block);
#if DOUBLE
  out[0] = (real)(upsample(c.y, c.x) >> 11) * 0x1p-53;
  out[1] = (real)(upsample(c.w, c.z) >> 11) * 0x1p-53;
#else
  vstore4(convert_float4(c >> 8) * 0x1p-24f, 0, out);
#endif
}

// first is a multiple of LANES.
realv uniform_run(ulong seed, ulong stream, long first) {
  const int per_block = DOUBLE ? 2 : 4;
  real out[LANES];
#pragma unroll
  for (int k = 0; k < LANES / per_block; k++)
    uniform_block(seed, stream, (ulong)first / per_block + k, out + k * per_block);
  return load_lanes(0, out);
}

realv uniform_each(ulong seed, ulong stream, longv positions) {
  const int per_block = DOUBLE ? 2 : 4;
  long at[LANES];
  real out[LANES], block[4];
  store_lanes(positions, 0, at);
#pragma unroll 1
  for (int k = 0; k < LANES; k++) {
    uniform_block(seed, stream, (ulong)at[k] / per_block, block);
    out[k] = block[(ulong)at[k] % per_block];
  }
  return load_lanes(0, out);
}

real uniform_one(ulong seed, ulong stream, ulong position) {
  const int per_block = DOUBLE ? 2 : 4;
  real block[4];
  uniform_block(seed, stream, position / per_block, block);
  return block[position % per_block];
}
