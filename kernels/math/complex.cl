// Complex arithmetic.

cplxv make_cplxv(realv re, realv im) {
  cplxv z = {re, im};
  return z;
}
