// What the steps of ir.Factoring share: arithmetic that serves real and complex elements alike. WIDTH is that of a panel.

#define ONE_GROUP kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define AT(a, row, column) a[POSITION(a, matrix, row, column)]

#if COMPLEX
element from_real(real x) { return (element)(x, (real)0); }
real real_part(element z) { return z.x; }
element conjugate(element z) { return (element)(z.x, -z.y); }
real squared(element z) { return fma(z.x, z.x, z.y * z.y); }
real rough_size(element z) { return z.x != z.x || fabs(z.x) > fabs(z.y) ? fabs(z.x) : fabs(z.y); }

element plus_product(element sum, element a, element b) { return fma(a.xx, b, fma((element)(-a.y, a.y), b.yx, sum)); }

// Smith's method, which squares nothing and so does not overflow.
element quotient(element a, element b) {
  if (fabs(b.x) < fabs(b.y)) a = (element)(a.y, -a.x), b = (element)(b.y, -b.x);
  const real ratio = b.y / b.x;
  return (element)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
}
#else
#define from_real(x) ((real)(x))
#define real_part(x) (x)
#define conjugate(x) (x)
#define rough_size fabs
#define plus_product(sum, a, b) fma(a, b, sum)
#define quotient(a, b) ((a) / (b))
real squared(real x) { return x * x; }
#endif

#define ZERO from_real(0)

element product(element a, element b) { return plus_product(ZERO, a, b); }

// over_pivot gives 0 for a zero pivot, but keeps a NaN.
element over_pivot(element a, element pivot) { return rough_size(pivot) == 0 ? a * (real)0 : quotient(a, pivot); }

// The reflector that takes a vector x to image times the first unit vector. Its own vector has head first, and then x times scale.
typedef struct { element image, head; real scale; } reflector;

// tail is the sum of the squares of all but the first element.
reflector reflector_of(element first, real tail) {
  const real negligible = ldexp((real)1, NEGLIGIBLE_EXPONENT);
  reflector r = {first, ZERO, 0};
  if (tail < negligible) return r;
  const real size = squared(first) < negligible * 0x1p-48f ? 0 : sqrt(squared(first)), norm = sqrt(fma(size, size, tail));
  const element phase = size == 0 ? from_real(1) : first / size;
  r.image = phase * -norm;
  r.scale = 1 / sqrt(norm * (norm + size));
  r.head = phase * ((size + norm) * r.scale);
  return r;
}
