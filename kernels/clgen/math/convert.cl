// Drivers disagree on convert_long_sat at NaN and at the limits, so those are selected by hand.
// Mesa gets select wrong on a widened mask, hence bitselect.

longv truncated(realv x) {
  maskv high = x >= (real)0x1p63f, low = x <= (real)-0x1p63f;
  longv whole = to_longv(select(x, (realv)(0), high | low | isnan(x)));
  return bitselect(bitselect(whole, (longv)(LONG_MAX), to_longv(high)), (longv)(LONG_MIN), to_longv(low));
}
