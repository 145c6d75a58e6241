// What the kernels for an ir.MatrixProduct share. They multiply complex matrices as real ones of twice the size: a row of
// the left operand alternates x and y, which multiply a row of the right operand and i times that row.

// Sizes count real numbers, and strides whole elements.
#define PARTS (COMPLEX + 1)

// NEGATES reports whether a term of a column's sum changes its sign, for i*i or for a conjugate.
#define NEGATES(term, column) (COMPLEX && ((((term) ^ (column)) & ((term) ^ (uint)right_conjugated)) ^ ((term) & (uint)left_conjugated)) & 1)
