package eval

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/primitive"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/std"
)

func TestAPrimitiveHasEachFormOrAReason(t *testing.T) {
	for _, d := range primitive.Definitions(nil) {
		if d.Shape != nil && (d.Run == nil || d.Loop == nil || (d.Derivative == nil) == (d.NoDerivative == "")) {
			t.Errorf("%s needs an array form, a loop form, and a derivative or else noDerivative", d.Name)
		}
	}
}

func TestShapeRulesPredictTheirResults(t *testing.T) {
	in, _ := newHost(t, Options{Loops: "off"})
	unreached := map[string]bool{}
	for _, d := range primitive.Definitions(&in.tracer) {
		if d.Shape == nil {
			continue
		}
		unreached[d.Name] = true
		in.context.Library.Named(d.Name).Run = func(c *builtin.Call) value.Value {
			delete(unreached, d.Name)
			want, result := d.Shape(c), d.Run(c)
			x := result.Settled()
			if x.Kind == value.TupleKind {
				x = x.Tuple()[0]
			}
			if value.RankOf(x) != want.Shape.Rank || (x.Kind == value.ArrayKind && (x.Array().Type() != want.Type || (!want.IsOpen && x.Array().Shape() != want.Shape))) {
				t.Errorf("%s gives %s, and its shape rule %+v", d.Name, x.Describe(), want)
			}
			return result
		}
	}
	t.Chdir(t.TempDir())
	for _, b := range in.context.Library.Rows {
		if b.Written != nil || b.Primitive != 0 {
			mustRun(t, in, b.Example)
		}
	}
	mustRun(t, in, `for m in list(rand(3, 4) > 0.5, i64(rand(3, 4) * 9), f32(rand(3, 4))) {
		for f in list(sum, prod, min, argmax, var, median, any) { f(m, axis=0); f(m, axis=[0, 1], keepdims=true); f(m, by=[1, 2, 1]) }
		cummax(m, axis=1); convolve(m, m); pad(m, 1, constant_values=0.5); svd(m); matmul(m, m[0]); squeeze(m[:1, :1]); stack(m, m)
	}`)
	if len(unreached) > 0 {
		t.Errorf("nothing called %v", unreached)
	}
}

// A function is parsed only when it is first called, so a slip in a rare path would otherwise wait for a user.
func TestEveryFunctionOfStdIsSound(t *testing.T) {
	in, _ := newHost(t, Options{})
	library, public := in.context.Library, 0
	for _, f := range std.Functions() {
		b := library.Named(f.Name)
		if b.Extension != nil {
			b = b.Extension
		} else if !b.IsPrivate() {
			public++
		}
		if b.Written.Definition != f.Definition || (!b.IsPrivate() && library.Named(f.Name) == b && (b.Example == "" || b.Group == "")) {
			t.Errorf("%s is defined twice, or lacks an example or a group", f.Name)
		}
		if names := library.FunctionOf(b).Code.ParameterNames(); !slices.Equal(names, b.Signature().ParameterNames()) {
			t.Errorf("%s has the parameters %v, but is called with %v", f.Name, names, b.Signature().ParameterNames())
		}
		withoutMethods := regexp.MustCompile(`\w\.\w+\(`).ReplaceAllString(f.Definition, " ") // such as a function in a table
		called := regexp.MustCompile(`\b_\w+|\b\w+\(`).FindAllString(withoutMethods+" "+strings.Join(b.Derivatives(), " "), -1)
		own := append(regexp.MustCompile(`\bfn \w+\(`).FindAllString(f.Definition, -1), "fn fn(")
		for _, name := range called {
			isOwn := slices.Contains(own, "fn "+name) || b.Signature().Index(strings.TrimSuffix(name, "(")) >= 0
			if !isOwn && library.Named(strings.TrimSuffix(name, "(")) == nil {
				t.Errorf("%s calls %s, which does not exist", f.Name, name)
			}
		}
		if slices.ContainsFunc(b.Requirements(), func(r builtin.Requirement) bool { return r.Parameter < 0 }) {
			t.Errorf("%s takes something that is not a parameter", f.Name)
		}
	}
	if public < 70 {
		t.Errorf("only %d built-ins were found in std", public)
	}
}

func TestAFunctionOfStdIsParsedOnceAndOnlyIfCalled(t *testing.T) {
	in, _ := newHost(t, Options{})
	var parsed []string
	in.context.Library.Compile = func(source *lang.Source, definition lang.Statement) *value.Code {
		parsed = append(parsed, definition.Node.Text)
		return in.compileStd(source, definition)
	}
	mustRun(t, in, "sum([1, 2]); help(cov); diff([1, 2]); diff([3, 4])")
	if !slices.Equal(parsed, []string{"diff"}) {
		t.Errorf("parsed %v", parsed)
	}
}

func TestAnErrorInStdIsTheCallers(t *testing.T) {
	in, _ := newHost(t, Options{})
	err := in.Run(t.Context(), "t", "fn f(v) = corr(v, [1])\nf([1, 2])")
	const want = "t:1:11: corr: lengths 2 and 1 differ\n  fn f(v) = corr(v, [1])\n            ^\n  in f, called at t:2:1"
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}
