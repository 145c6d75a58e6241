package typeset

import (
	"slices"
	"strings"
)

// symbols is each name of TeX, and then its character.
const symbols = `
alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι kappa κ lambda λ mu μ
nu ν xi ξ omicron ο pi π varpi ϖ rho ρ varrho ϱ sigma σ varsigma ς tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω
Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω
pm ± mp ∓ times × div ÷ cdot · circ ∘ degree ° ast ∗ star ⋆ bullet • dagger † prime ′ odot ⊙ oplus ⊕ otimes ⊗
leq ≤ le ≤ geq ≥ ge ≥ neq ≠ ne ≠ approx ≈ sim ∼ simeq ≃ equiv ≡ propto ∝ ll ≪ gg ≫ lesssim ≲ gtrsim ≳ in ∈ perp ⊥ parallel ∥
to → rightarrow → leftarrow ← leftrightarrow ↔ Rightarrow ⇒ uparrow ↑ downarrow ↓
infty ∞ partial ∂ nabla ∇ sum ∑ prod ∏ int ∫ oint ∮ hbar ℏ ell ℓ AA Å Re ℜ Im ℑ angle ∠ perthousand ‰
langle ⟨ rangle ⟩ vert | mid | | ‖ ldots … dots … cdots ⋯ cap ∩ cup ∪`

func symbolNamed(name string) (rune, bool) {
	for pair := range slices.Chunk(strings.Fields(symbols), 2) {
		if pair[0] == name {
			return []rune(pair[1])[0], true
		}
	}
	return 0, false
}

// accentNamed gives a combining mark.
func accentNamed(name string) (string, bool) {
	mark, known := map[string]string{
		"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "overline": "\u0305", "dot": "\u0307", "ddot": "\u0308", "vec": "\u20d7",
	}[name]
	return mark, known
}

// plainScript uses Unicode's raised or lowered characters if it has them all, and else keeps the sign, as in x^(q+1).
func plainScript(sign rune, text string) string {
	level, moved := []rune("0123456789+−=()′abcdefghijklmnoprstuvwxyzT"), []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾′ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ")
	if sign == '_' {
		level, moved = []rune("0123456789+−=()aehijklmnoprstuvx"), []rune("₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ")
	}
	script := []rune(text)
	for i, r := range script {
		switch place := slices.Index(level, r); {
		case place >= 0:
			script[i] = moved[place]
		case len(script) == 1:
			return string(sign) + text
		default:
			return string(sign) + "(" + text + ")"
		}
	}
	return string(script)
}
