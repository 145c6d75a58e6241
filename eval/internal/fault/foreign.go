package fault

import (
	"cmp"
	"slices"
	"strings"
)

// foreignNames says what to write for the names of NumPy, SciPy and MATLAB that differ here. Several names may share a row.
const foreignNames = `
numel: prod(shape(x)), or len(x) for a vector
size: shape(x) for the sizes, or prod(shape(x)) for the number of elements
length: len(x)
ndim ndims: len(shape(x))
isempty: len(x) == 0
T ctranspose: transpose(x)
permute swapaxes moveaxis: transpose(x, axes=[...])
astype: f32(x), f64(x), i64(x) and so on
single float32: f32(x)
double float float64: f64(x)
int int32 int64: i64(x)
logical: bool(x)
array asarray: the brackets alone, as in [1, 2]
empty: zeros
zeros_like empty_like: zeros(shape(x), dtype=dtype(x))
ones_like: ones(shape(x), dtype=dtype(x))
identity: eye
flatten ravel: reshape(x, -1)
newaxis unsqueeze: expand_dims(x, axis)
concatenate cat hstack horzcat: concat
vstack vertcat: concat(a, b, axis=0), or stack for vectors
column_stack: stack(u, v, axis=1)
repmat: tile
repelem: repeat
padarray: pad
ndgrid mgrid: meshgrid(x, y, indexing="ij")
flip fliplr flipud: reverse
circshift: rotate
nonzero flatnonzero: find
count_nonzero nnz: count
ismember in1d: isin
digitize discretize: searchsorted
accumarray groupby splitapply: a reduction with by=, as in sum(x, by=keys), or bincount
at: v.add_at(indices, x)
histcounts: histogram
histcounts2: histogram2d
percentile prctile: quantile(x, p / 100)
average: mean
curve_fit lsqcurvefit nlinfit least_squares: fit(model, x, y, start), with fn model(x, b)
fminunc fminsearch fmin: minimize(f, start)
hessian: jacobian(grad(f))
jacfwd jacrev: jacobian
backward: grad(f)(x)
detach: stop_gradient(x)
amax: max
amin: min
nansum nanmean nanstd nanvar nanmin nanmax nanmedian: the plain reduction with skipnan=true
corrcoef: corr, which takes a variable in each column
accumulate: cumsum, cumprod, cummax or cummin
bitand bitwise_and: bit_and
bitor bitwise_or: bit_or
bitxor bitwise_xor: bit_xor
bitcmp bitwise_not invert: bit_not
bitshift left_shift right_shift: shift_left or shift_right
floor_divide idivide: idiv
logical_and: a & b
logical_or: a | b
logical_not: !a
fmod: rem
remainder: mod
around: round
mldivide linsolve: solve
pinv: lstsq(a, eye(len(a)))
chol: cholesky, which gives the lower triangle
eig eigvalsh: eigh, for a symmetric or Hermitian matrix
svdvals: svd
diagonal: diag
conv conv2 convolve2d fftconvolve: convolve
filter: lfilter
fftn: fft2, or fft along each axis
interp1: interp(x, xs, ys)
random uniform: rand
normal standard_normal: randn
randi integers: randint(lo, hi, sizes...), which leaves out hi
randperm shuffle: permutation
randsample: choice
rng default_rng: seed
struct dict DataFrame: table(name=value, ...)
cell: list
disp: print
read_csv read_excel readtable readmatrix loadtxt genfromtxt loadmat imread audioread fromfile: load
to_csv savetxt writetable imwrite audiowrite tofile: save
to_datetime strptime datenum datetime: dates
strftime datestr: date_text
sort_values sortrows: sort(t, by="name")
head: t[:5], or show(t)
value_counts: unique(x, return_counts=true)
strsplit: split
strjoin: join
strrep: replace
str2double str2num: number`

// The usual names of Python modules whose functions are built in here. The first have elementwise functions.
const (
	arrayModules = "np numpy scipy sp special math cmath torch jnp jax cp cupy xp tf linalg"
	modules      = arrayModules + " signal plt"
)

// IsArrayModule reports whether name.exp(x) is probably meant as Python, and not to make a variable of that name.
func IsArrayModule(name string) bool { return slices.Contains(strings.Fields(arrayModules), name) }

// ForeignHint gives "; here, write ..." for a name that another language has, and else "".
func ForeignHint(name string) string {
	for row := range strings.SplitSeq(foreignNames, "\n") {
		if names, ours, _ := strings.Cut(row, ": "); slices.Contains(strings.Fields(names), name) {
			return "; here, write " + ours
		}
	}
	return ""
}

// ModuleHint explains module.member or module.part.member, if that is a Python module, and else gives "".
// known says whether the member's name means something here.
func ModuleHint(module, member string, known bool) string {
	if member == "" || !slices.Contains(strings.Fields(modules), module) {
		return ""
	}
	if known {
		return "; here, write " + member + " with no module before it"
	}
	return cmp.Or(ForeignHint(member), "; there are no modules here, and nothing is called "+member)
}
