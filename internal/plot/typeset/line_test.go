package typeset

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"golang.org/x/image/font/sfnt"
)

func newFace(t *testing.T) *Face {
	t.Helper()
	face, err := NewFace()
	if err != nil {
		t.Fatal(err)
	}
	return face
}

func TestFormulasInUnicode(t *testing.T) {
	for label, want := range map[string]string{
		`$\alpha^2$`: "α²", `CO$_2$ (m$^{-3}$)`: "CO₂ (m⁻³)", `$x_i^2$`: "xᵢ²", `$T_{\mathrm{eff}}$`: "T_(eff)", `$e^{-x^2}$`: "e^(−x²)",
		`$y=-a+b$`: "y = −a + b", `$^\circ$C`: "°C", `$\frac{a+b}{2}$`: "(a + b)/2", `$\frac{dN}{dt}$`: "dN/dt", `$\sqrt{2\pi}$`: "√(2π)",
		`$\bar{x}$`: "x\u0304", `$\sin \theta$`: "sin θ", `$\text{per day}$`: "per day", `$M_\odot$`: "M_⊙", `$x$ and $y$`: "x and y",
		"$\theta \nu \rho \alpha$": "θνρα", // as a string that is not raw has them
	} {
		if line := Parse(label); line.Plain != want || line.Fault != nil {
			t.Errorf("%q gave %q and %v, want %q", label, line.Plain, line.Fault, want)
		}
	}
}

func TestOtherTextStaysAsTyped(t *testing.T) {
	for _, label := range []string{
		"", "file_name", "x^2", "$5", "$5 to $10", "$5-$10", "5$ or 6$", "cost ($) and gain ($)", "US$/AU$", "$HOME/$USER", "$$", "a_in_$,b_in_$",
		"$total_cost$", `C:\data`, "χ² ≤ 10⁻³", "<b>&amp;",
	} {
		if line := Parse(label); line.Plain != label || len(line.Runs) > 1 || line.Fault != nil {
			t.Errorf("%q gave %+v", label, line)
		}
	}
}

func TestAFaultyFormulaStaysAsTypedAndSaysWhy(t *testing.T) {
	for label, want := range map[string]string{`$\foo$`: `\foo is not`, `$\mu^$`: "nothing follows ^", `$\mu_{a$`: "not closed", `$\mu}$`: "closes nothing"} {
		if line := Parse(label); line.Plain != label || line.Fault == nil || !strings.Contains(line.Fault.Error(), want) {
			t.Errorf("%q gave %q and %v", label, line.Plain, line.Fault)
		}
	}
}

func TestScriptsStandOverEachOther(t *testing.T) {
	line := Parse(`$x_{ij}^2y$`)
	spans, _ := newFace(t).Place(line)
	if len(spans) != 4 || spans[1].Start != spans[2].Start || spans[3].Start != max(spans[1].End, spans[2].End) || line.Runs[1].Rise >= 0 || line.Runs[2].Rise <= 0 {
		t.Errorf("%+v lies at %v", line.Runs, spans)
	}
}

func TestTheFontHasEverySymbol(t *testing.T) {
	face := newFace(t)
	for _, word := range strings.Fields(symbols + " ⁰¹²³⁻₀₁₂−×… \u0302\u0303\u0304\u0305\u0307\u0308\u20d7") {
		if face.Lacks(Literal(word)) {
			t.Errorf("it lacks %q", word)
		}
	}
}

func TestASubsetHasTheOutlinesInUseAndNoOthers(t *testing.T) {
	face := newFace(t)
	index := func(r rune) sfnt.GlyphIndex {
		i, _ := face.Glyph(r)
		return i
	}
	subset := Subset([]sfnt.GlyphIndex{index('é'), index('α')})
	if len(subset) > 12_000 || checksum(subset) != 0xb1b0afba {
		t.Errorf("it has %d bytes and the checksum %x", len(subset), checksum(subset))
	}
	// Package sfnt needs two tables that a PDF does not.
	tables := readTables(subset, "glyf", "head", "hhea", "hmtx", "loca", "maxp")
	tables["cmap"] = readTables(dejavusans.TTF, "cmap")["cmap"]
	tables["post"] = append([]byte{0, 3}, bytes.Repeat([]byte{0}, 30)...)
	font, err := sfnt.Parse(writeTables(tables))
	if err != nil {
		t.Fatal(err)
	}
	for r, isKept := range map[rune]bool{'é': true, 'e': true, 'α': true, 'x': false} {
		got := (&Face{font: font}).Outline(index(r))
		if isKept != slices.Equal(got, face.Outline(index(r))) || isKept == (len(got) == 0) {
			t.Errorf("%c has %d segments", r, len(got))
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`$a_{b^c}^{\hat d}\frac12$`, `$x_{}^2$`, "$\\\x1b$", `$\bar{}^{}_{}$`} {
		f.Add(seed)
	}
	face, _ := NewFace()
	f.Fuzz(func(t *testing.T, label string) {
		line := Parse(label)
		if face.Width(line) < 0 || face.Width(line.Cut(3))+face.Width(line.Halves()[0]) < 0 || strings.ContainsAny(line.Plain, "\x1b\n") {
			t.Errorf("%q gave %+v", label, line)
		}
	})
}
