package scripttest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
)

// loopVariables are all that a random loop may write.
const loopVariables = "a b c m g h w z mask ints s t k u r i0 i1 i2 j p.x p.v p.inner.v kept.v l[0] l[1] " +
	"xs len(path) stack(path) stack(past) notes[-1].x notes[-1].v notes[1].v len(text) total_of(lazy) live stack(fresh) grid team[0].v team[1].v team[1].x"

const loopPrelude = `seed(3); n = %d
a = range(n) %% 7 - 3; b = range(n) * 3 %% 5; c = a; m = reshape(range(n * n) %% 9 - 2, n, n); g = transpose(m, axes=[1, 0]); h = zeros(n, n)
w = f32(b); z = complex(a, b); mask = a > 0; ints = i64(range(n) * 5 %% n); held = b[1:]; record = table(x=2, v=a)
s = 1; t = 0.5; k = 0; nothing = None
p = table(x=1, v=b, name="p", inner=record); kept = p; l = list(a, 2)
xs = [1, 2]; path = list(b); past = list(0, 1); notes = list(); lazy = list(); text = ""
live = b; grid = zeros(0, 2); fresh = list(1); team = list(table(x=1, v=a), table(x=2, v=b)); parts = list(a, b[1:], m)
fn trail(x, count) { seen = list(x); for i in range(count) { seen.append((seen[-1] + i) %% 5) }; return seen }
fn series(count) { v = [1, 0]; for i in range(count) { v = append(v, v[-2] + i) }; return v }
fn total_of(items) { total = 0; for e in items { total += sum(e) }; return total }
fn near(x) = floor(real(x) + 0.4321)
fn told(x) { print("told", x + 0); return x }
fn spelled(x) = len(str(x + 0))
fn risky(x) { if x == 3 { error("three") }; return len(format("%%g", x + 0)) }
fn either(x, rest..., by = None) { for e in rest { x += e }; return x if by == None else x * by }
fn stepped(q, i) { q.x = (q.x + 1) %% 5; q.v[i] = q.x; return q }
fn applies(f, x) = f(f(x))
fn tries(v, i) { try { return v[i + 2] } catch { return 1 } }
fn twice(x) = x + x
fn clipped(x, top = 3) { if x > top { return top } else if x < -top { return -top }; return x }
fn marked(v, at) { v[at] = 1; return v %% 4 }
fn pair(x) { total = 0; for e in x { total += e }; return total, len(x) }
fn global_s() = s
fn poked(v, i, j) { v[i] = (v[j] + 1) %% 5; v[j] = 2; return v }
fn swept(v, x) { for i in range(len(x)) { v[i] = (v[i] + x[i - 1]) %% 4 }; v = v + 1; return v, v[0] }
fn passes(v, i) { u = poked(v, i, 0); return poked(u, 1, i) }
fn swaps(x, y, i) { e = x[i]; x[i] = y[i]; y[0] = e; return x, y }
fn peeks(v, i) { v[i] = 3; v[0] = a[i]; return poked(v, i, 1) }
`

// loopMaker writes a program with a loop. Its values stay small and whole, or halves, so that no order of adding changes them.
type loopMaker struct {
	*rand.Rand
	counters []string
	library  bool // it uses heavy built-ins, text, effects and lists that grow
	bold     bool // its subscripts may be negative or out of range
}

// pick fills in one of some templates, which have " | " between them.
func (g *loopMaker) pick(templates string) string {
	choices := strings.Split(templates, " | ")
	var text strings.Builder
	for _, r := range choices[g.IntN(len(choices))] {
		if templates := fromLibrary(r); templates != "" && g.library && g.IntN(4) == 0 {
			text.WriteString(g.pick(templates))
			continue
		}
		switch r {
		case 'I':
			text.WriteString(g.index())
		case 'C':
			text.WriteString(g.counters[g.IntN(len(g.counters))])
		case 'N':
			text.WriteString(g.pick("s | t | k | 2 | -1 | C | C | a[I] | b[I] | m[I, I] | g[I][I] | w[I] | ints[I] | record.x | " +
				"(N + N) | (N - C) | (N * 2) | (N % 3) | -N | abs(N) | max(N, C) | floor(N / 2) | clipped(N) | twice(N) | sum(V) | max(V) | " +
				"count(V > 1) | argmin(V) | (m[C, :C] @ b[:C]) | real(z[I] * 1i) | bit_xor(C, 5) | idiv(k - C, 2) | len(a[C:]) | sum(a[mask]) | " +
				"shape(m)[1] | randint(0, 4) | global_s() | (B + 0) | sum(m[:C, C:]) | p.x | l[1] | p.v[I] | kept.inner.v[I] | " +
				"(N if B else C) | either(N, C, by=2) | either([C, N]...) | applies(fn(e) = e + C, N) | sum([e * C for e in V if e > 1]) | " +
				"sum([a[j] for j in range(C)]) | tries(b, C) | m.T.shape[0] | floor(rand() * 3)"))
		case 'V':
			text.WriteString(g.pick("a | b | c | m[I] | g[:, I] | m[:, I] | record.v | w | (V + V) | (V * N) | (V - ints) | reverse(V) | a[::-1] | " +
				"minimum(V, 2) | where(V > 0, b, N) | b[ints] | (m @ b) | (a @ g) | sum(m, axis=0) | max(g, axis=1) | twice(V) | marked(V, I) | " +
				"range(n) | concat(a[C:], b[:C]) | rotate(V, C) | floor(rand(n) * 4) | cumsum(b) | imag(z * z) | (V % 2) | " +
				"b[(range(n) * 2 + C) % n] | m[range(n), f32(ints)] | p.v | l[0] | p.inner.v | (V if B else a) | m.T[..., I] | " +
				"[e + j for j, e in enumerate(V)] | sum(V[:, nothing] * b, axis=1) | full_like(a, C)"))
		case 'B':
			text.WriteString(g.pick("(N > N) | (C % 2 == 0) | (N == 1) | mask[I] | any(V > 5) | (C > 0 and a[C - 1] > 0) | (not (N < 0) or k == 1) | (N in b)"))
		default:
			text.WriteRune(r)
		}
	}
	return text.String()
}

// fromLibrary has the templates for a number, a vector or a bool that need a small form, a tail or a call-out.
func fromLibrary(kind rune) string {
	switch kind {
	case 'N':
		return "median(V) | near(quantile(V, 0.25)) | len(unique(V)) | near(det(m[:3, :3] % 3)) | max(histogram(V, 3, -4, 5)) | sum(m[V > 1]) | " +
			"near(abs(fft(V % 5)[1])) | told(N) | spelled(N) | risky(C) | len(text) | len(path) | len(xs) | xs[-1] | past[-2] | past[C % 2] | path[-1][I] | " +
			"sum(trail(N % 4, C)) | len(trail(V % 3, C)[1:]) | sum(series(C)) | sum(live) | len(grid) | team[C % 2].x | sum([told(e) for e in range(70) if e == C]) | " +
			"sum([e % 3 + k for e in range(70 + C)]) | sum(sum(V, by=ints % 2)) | max(median(m, by=V > 1, axis=1)) | sum(argmax(V, by=b)) | global_s() + spelled(k) | near(max(list(eigh(m % 2 + transpose(m % 2))...)[0])) | near(list(svd(m % 3)...)[1][0])"
	case 'V':
		return "sort(V) | argsort(V) | median(m, axis=0) | near(ifft(fft(V % 4))) | near(irfft(rfft(V % 4), n)) | convolve(V, [1, 2], \"same\") | " +
			"near(solve(m % 2 + n * eye(n), V % 9)) | near(inv(eye(n) + triu(m % 2, 1) / 4)[0]) | near(diag(cholesky(eye(n) * (C + 1) + 1))) | lfilter([1], [1, 1], V % 3) | " +
			"sum(m[:, mask], axis=1) | isin(V, b[:2]) * 1 | path[-1] | told(V) | near(list(qr(m % 2 + n * eye(n))...)[1][0]) | near(lstsq(m % 2 + n * eye(n), V % 9))"
	case 'B':
		return "(len(text) > 2) | (str(C) == \"2\") | (told(C) > 1) | (spelled(N) > 1 and told(k) == 0)"
	}
	return ""
}

func (g *loopMaker) index() string {
	if g.bold && g.IntN(6) == 0 {
		return g.pick("C - 1 | C + 1 | k | -C | s")
	}
	return g.pick("C | C | C | C | 0 | -1 | n - 1 - C | ints[C] | (C + 1) % n")
}

func (g *loopMaker) statement() string {
	switch choice := g.IntN(19); {
	case g.library && g.IntN(3) == 0:
		return g.pick("print(C, N + 0) | print(a + 0, p.v + 0) | print(f\"{C} {k + 0}\") | text += str(C) | text = str(a[I] + 0) | xs.append(N % 5) | xs = append(xs, N % 3) | xs.append(a[a > 1]) | " +
			"path.append(V % 5) | path = append(path, a) | past.append((past[-1] + past[-2] + N) % 7) | past = past[1:]; past.append(C) | notes.append(table(x=C, v=V % 3)) | " +
			"notes.append(p) | lazy.append(list(a * 2, m[C], text == \"\")[C % 3]) | lazy.append(b[:C]) | a.sort() | a[b > 1] = c[:count(b > 1)] | seed(C) | sync() | told(N) | " +
			"live = concat(live[live != N % 3], [C, 1]) | live = live[1:] if len(live) > 2 else b | grid = append(grid, [[C, N % 3]], axis=0) | xs = concat(xs, [C]) | " +
			"fresh = list(); for j in range(C + 1) { fresh.append(N % 3) }; s = sum(fresh) | fresh = trail(V % 3, C); a = fresh[-1] | h[C] = stack(trail(b, 2))[1] | " +
			"for e in parts { k = (k + len(e)) % n; if B { continue }; s = sum(e) % 5 } | for j in range(2) { team[j].v[I] = team[1 - j].x + N % 3; if B { break }; team[j].x = C } | " +
			"for e in team { s = (s + e.v[I] + risky(C)) % 7 } | each = fn(e) = e + k; k = C; s = applies(each, N) % 5 | m[m > 2] = range(count(m > 2)) % 3 | h[mask] = V % 3 | " +
			"h[C, C:] = g[:, C] @ g[:, C:] | s = (g[I, 1:] @ g[1:, I]) % 7 | h[:, C] = g @ g[I] | r = b > C; picked = ints[r]; s = sum(picked) % 7; k = len(picked) % n | " +
			"try { s = risky(C) } catch { s = 0 } | u = fn(e) = e + k; s = u(C) % 5; u = 1 | while told(k) > 1 { k -= 1 } | for e in list(\"x\", \"y\") { text += e; k = (k + 1) % n }")
	case choice < 2 && len(g.counters) < 3:
		return g.loop()
	case choice == 2:
		return fmt.Sprintf("if %s { %s } else { %s }", g.pick("B"), g.statement(), g.statement())
	case choice == 3:
		return g.pick("if B { break } | if B { continue } | if B { u = N } | if C == 2 { print(s) } | if B { r = V % 5 }")
	case choice == 15:
		return g.pick("try { a[C + 1] = N % 5; k = C } catch { s = 3 } | assert(N != 7) | try { for j in range(3) { b[C + j] = j } } catch { t = C }")
	case choice > 15:
		return g.pick("p.x = N % 7 | p.v[I] = N % 5 | p.v = V % 4 | p.inner.v[I] += 1 | p.v.neg() | l[1] = N % 3 | l[0][I] = N % 4 | p = stepped(p, I) | kept = p | " +
			"p.v, l[0] = l[0], p.v | p = table(x=p.x, v=p.inner.v, name=p.name, inner=table(x=C, v=p.v)) | l = [V % 3, l[1]] | p.v[p.v > 1] = l[1] | h[..., I] = V % 4")
	case choice >= 12: // these may share an array
		return g.pick("a = poked(poked(a, I, I), I, I) | a = peeks(poked(a, I, I), I) | b = passes(poked(b, I, I), b[0] % 2) | a = poked(poked(a, I, I)[::-1], I, I) | " +
			"b, s = swept(poked(b, I, I), V) | r = a[1:]; a, b = swaps(poked(a, I, I), concat(r, 1), I) | a = poked(marked(a, I), I, I) | a = abs(poked(a, I, I)) | " +
			"a = poked(a, I, I) | m = poked(m, I, I) | a = peeks(a, I) | b = passes(b, I) | r = passes(a, I) | a, b = swaps(a, b, I) | b, a = swaps(a, b, I) | a, c = swaps(a, a, I) | b, s = swept(b, V) | r = a[1:]; a[I] = r[0] % 3 + 1 | " +
			"r = b[C:]; b[I] = N % 4; s = sum(r) % 7 | r = m[1:]; m[I] = r[0] % 3; a[I] = N % 2 | r = a[:]; a = poked(a, I, 0) | r = a[::-1]; for j in range(2) { a[j] = r[-1] % 3 + 1 }")
	case choice < 6: // these often leave the iterations independent
		return g.pick("h[C, C] = N % 8 | h[C] = V % 8 | h[C, :C] += 1 | h[:, C] = b * C | u = N; h[C, 0] = u % 4 | r = m[C] * 2; h[C] = r | r = g[C, C:]; h[C, 1] = sum(r)")
	}
	return g.pick("s = N % 11 | t = (t + N) % 4 | k = (k + C) % n | s, t = t, s | s, k = pair(a[:C]) | a[I] = N % 9 | b[I] = (b[I] + N) % 6 | m[I, I] = N % 5 | " +
		"a = V % 7 | c = a | a, b = b, (a + b) % 5 | a[:] = V % 6 | a[1:] = a[:-1] | b[C:] = b[:n - C] | m[I] = V % 4 | m[:, I] = m[I] | g[I] -= 1 | " +
		"a[ints] = V % 3 | a[a > 1] = N % 2 | b[mask] = a[mask] % 3 | mask = V > 1 | mask[I] = B | ints[I] = C | w[C:] = N % 3 | z[I] = conj(z[I]) | " +
		"z = z * 1i | a.add(b).mod(5) | b.neg(1, 2) | m[I].abs() | c = marked(c, I) | m = (m + reshape(a, -1, 1) * b) % 5 | a[0], a[I] = a[I], a[0] | " +
		"m = transpose(m) | m[C:, :2] = m[C:, 1:3] | w = f32(V % 4) | m = m @ g % 3")
}

func (g *loopMaker) loop() string {
	name := fmt.Sprint("i", len(g.counters))
	heads := "for # in range(n) { | for # in range(n) { | for # in range(n - 1, -1, -1) { | for # in range(1, n, 2) { | for # in ints { | for #, u in enumerate(b) { | for j, (#, r) in enumerate(zip(ints, m), 1) { | # = 0; while # < n - 1 { # += 1"
	if len(g.counters) > 0 {
		heads += " | for # in range(C) { | for # in range(C, n) {"
	}
	lines := []string{strings.ReplaceAll(g.pick(heads), "#", name)}
	g.counters = append(g.counters, name)
	for range 1 + g.IntN(3) {
		lines = append(lines, g.statement())
	}
	g.counters = g.counters[:len(g.counters)-1]
	return strings.Join(append(lines, "}"), "\n")
}

// randomLoop gives a program, which may fail.
func randomLoop(seed uint64, sizes []int) string {
	g := &loopMaker{Rand: rand.New(rand.NewPCG(seed, 1)), bold: seed%3 == 0, library: seed%2 == 0}
	prelude := fmt.Sprintf(loopPrelude, sizes[g.IntN(len(sizes))])
	if seed%8 == 5 {
		g.counters = []string{"i0"}
		const elementwise = "a = (a + b) % 7 | a, b = b, (a * C) % 5 | r = a * 2; c = r % 3 | s = (s + 1) % 5; b = (b + s) % 4 | if C == 7 { break } | " +
			"a[a > 2] = 0 | z = z * 1i | w = (w + floor(rand(n, dtype=f32) * 3)) % 5 | b = twice(b) % 9 + m[C % n] | for i1 in range(C % 3) { c = (c + a) % 4 }"
		return prelude + g.pick("for i0 in range(40) { a = abs(a); ") + g.pick(elementwise) + "; " + g.pick(elementwise) + " }\n"
	}
	return prelude + g.loop() + "\n"
}

// CompareLoops runs random loops step by step on the host, and compiled on a device, at one of some sizes. Their output,
// their error and the variables that they leave must be the same.
func CompareLoops(t *testing.T, dev *graph.Device, loops string, seeds int, sizes ...int) {
	t.Helper()
	host, err := gpu.Open(gpu.Options{Device: "host"})
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	for seed := range uint64(seeds) {
		program := randomLoop(seed, sizes)
		want, got := transcript(t, host, "off", program), transcript(t, dev, loops, program)
		if i := slices.IndexFunc(want, func(line string) bool { return !slices.Contains(got, line) }); i >= 0 {
			t.Fatalf("seed %d:\n%s\ngot  %.400s\nwant %.400s", seed, program, got[i], want[i])
		}
	}
}

func transcript(t *testing.T, dev *graph.Device, loops, program string) []string {
	var output strings.Builder
	in, err := eval.New(eval.Options{OpenDevice: dev, Stdout: &output, Loops: loops, Digits: 17})
	if err != nil {
		t.Fatal(err)
	}
	err = in.Run(t.Context(), "loop", program)
	lines := []string{fmt.Sprint(err, output.String())}
	for name := range strings.FieldsSeq(loopVariables + " held rand(1)") {
		output.Reset()
		if err := in.Run(t.Context(), "show", fmt.Sprintf("print(dtype(%s), shape(%[1]s)); shown = %[1]s", name)); err == nil {
			// A sum may lose the sign of a zero, in any order but one.
			if err := in.Run(t.Context(), "show", "if len(shape(shown)) > 1 { for row in shown { print(row + 0) } } else { print(shown + 0) }"); err != nil {
				t.Fatal(err)
			}
		}
		lines = append(lines, name+": "+output.String())
	}
	if err := in.Workspace().Audit(); err != nil {
		t.Fatalf("%v\n%s", err, program)
	}
	in.Close()
	return lines
}
