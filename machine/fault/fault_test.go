package fault

import (
	"slices"
	"strings"
	"testing"
)

// The architecture's tables, in their order of precedence.
const specified = `
illegal_parameter too-many-input-tiles too-many-output-tiles too-many-input-ggprs too-many-output-ggprs
illegal_parameter input-ggpr-repeated output-ggpr-repeated loop-bound-range tile-size tile-list-last
illegal_instruction stack-position tile-empty tile-released
limit group-limit block-limit
illegal_instruction matrix-type acc-empty
illegal_parameter acc-mismatch acc-size
undefined tile-layout
illegal_parameter tile-shape frame-size copy-length
undefined copy-overlap
illegal_instruction branch-target system-call bad-encoding
illegal_instruction global-access-in-vector-block not-allowed-in-block ggpr-write-not-reduce reduce-output-is-input
illegal_instruction ggpr-not-bound queue-not-available contiguous-needs-scalar
bridge bridge-illegal-read bridge-width-mismatch bridge-multiple-stores bridge-store-without-load bridge-unpaired-load
illegal_instruction register-empty register-released register-width-mismatch bad-operand ssr-unknown ssr-read-only branch-out-of-body
out_of_bounds tile-not-bound store-to-input-tile local-load-out-of-range local-store-out-of-range
memory_fault unmapped-load unmapped-store readonly-store misaligned-atomic
race write-write-race read-write-race
undefined uninitialized-read lane-overlap store-past-length bridge-source-changed bridge-inactive-source non-uniform-scalar
float float-invalid float-divide-by-zero float-overflow float-underflow float-inexact
assertion assertion-failed
limit step-limit`

func TestRulesHaveTheirIdsKindsAndOrder(t *testing.T) {
	var parsed []Rule
	for line := range strings.Lines(strings.TrimSpace(specified)) {
		words := strings.Fields(line)
		kind, err := ParseKind(words[0])
		if err != nil {
			t.Fatal(err)
		}
		for _, id := range words[1:] {
			r, err := ParseRule(id)
			if err != nil || r.Kind() != kind || r.Explanation() == "" {
				t.Errorf("%s: kind %q, explanation %q, error %v", id, r.Kind(), r.Explanation(), err)
			}
			parsed = append(parsed, r)
		}
	}
	if !slices.Equal(parsed, Rules()) {
		t.Errorf("the rules are %v, want %v", Rules(), parsed)
	}
}

func TestTrapCodes(t *testing.T) {
	byKind := map[Kind]Trap{IllegalInstruction: {0, 3}, Bridge: {0, 3}, IllegalParameter: {4, 2}, OutOfBounds: {1, 6}}
	byRule := map[Rule]Trap{OutputGGPRRepeated: {4, 3}, UnmappedLoad: {1, 0}, UnmappedStore: {1, 3}, ReadonlyStore: {1, 3}, MisalignedAtomic: {1, 4}}
	for _, r := range Rules() {
		want, has := byRule[r]
		if !has {
			want, has = byKind[r.Kind()]
		}
		if got, ok := r.Trap(); got != want || ok != has {
			t.Errorf("%s: %v, %v; want %v, %v", r, got, ok, want, has)
		}
	}
}

func TestWrongNamesSayWhatWasMeant(t *testing.T) {
	_, rule := ParseRule("register-emty")
	_, kind := ParseKind("brige")
	_, notKind := ParseKind("tile-size")
	_, unknown := ParseIgnore("rase")
	_, hard := ParseIgnore("race", "bridge")
	for want, err := range map[string]error{
		"did you mean register-empty?": rule, "did you mean bridge?": kind, "its kind is illegal_parameter": notKind,
		"did you mean race?": unknown, "bridge cannot be ignored": hard,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func TestIgnoreTakesKindsAndRules(t *testing.T) {
	set, err := ParseIgnore("non-uniform-scalar", "race")
	if err != nil || set != SetOf(WriteWriteRace, ReadWriteRace, NonUniformScalar) {
		t.Errorf("got %v, %v", set, err)
	}
	if set.First() != WriteWriteRace || (Set{}).First() != 0 || set.Has(UninitializedRead) {
		t.Errorf("the first of %v is %v, and of none %d", set, set.First(), (Set{}).First())
	}
}

func TestFirstGoesByRuleThenLane(t *testing.T) {
	early, late := New(UnmappedLoad, "").InLane(9), New(UninitializedRead, "").InLane(0)
	lower, same := New(UnmappedLoad, "").InLane(8), New(UnmappedLoad, "").InLane(9)
	for i, c := range [][3]*Exception{
		{nil, nil, nil}, {nil, late, late}, {late, nil, late}, {early, late, early}, {late, early, early},
		{early, lower, lower}, {lower, early, lower}, {early, same, early},
	} {
		if got := First(c[0], c[1]); got != c[2] {
			t.Errorf("case %d: got %+v", i, got)
		}
	}
}

func TestText(t *testing.T) {
	e := New(WriteWriteRace, "%d bytes clash", 4)
	if got := e.Error() + e.Details(nil); got != "race [write-write-race]: 4 bytes clash" {
		t.Errorf("with no place: %q", got)
	}
	e.Site, e.Block, e.LC = Site{Group: 2, Lane: 5, Place: Place{Line: 7}, Instruction: "v.sw"}, "VPAR", [3]int{5, 2, 0}
	e.WithHint("use %s", "VSEQ").Other = &Site{Group: 1, Lane: None, Place: Place{Line: 3}, Instruction: "l.sw"}
	const want = `line 7: race [write-write-race]: 4 bytes clash
      v.sw
  in VPAR, group 2, lane 5 (lc0=5 lc1=2 lc2=0)
  against group 1 at line 3
      l.sw
  hint: use VSEQ
`
	if got := e.Error() + "\n" + e.Details(nil); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestSetsHoldEveryRule(t *testing.T) {
	for _, r := range Rules() {
		set := SetOf(r, StepLimit)
		if set.First() != r || !slices.Equal(set.Rules(), slices.Compact([]Rule{r, StepLimit})) {
			t.Errorf("%s: the first is %s, of %v", r, set.First(), set.Rules())
		}
		if !set.Without(SetOf(r).Union(SetOf(StepLimit))).Empty() {
			t.Errorf("%s stays after it was taken out", r)
		}
	}
}

func TestFourRulesOfHardwareAreIgnoredByID(t *testing.T) {
	hardware := SetOf(GlobalAccessInVectorBlock, InputGGPRRepeated, StackPosition, TileSize)
	for _, r := range Rules() {
		want := r.Kind() == Race || r.Kind() == Undefined || hardware.Has(r)
		if _, err := ParseIgnore(r.String()); (err == nil) != want {
			t.Errorf("%s: %v", r, err)
		}
	}
	if _, err := ParseIgnore("illegal_parameter"); err == nil {
		t.Error("a kind of hardware's was ignored whole")
	}
}

func TestTrapsAreNamedByTheirFlags(t *testing.T) {
	set, err := ParseTraps("divide_by_zero", "float-inexact")
	if err != nil || set != SetOf(FloatDivideByZero, FloatInexact) {
		t.Errorf("got %v, %v", set.Rules(), err)
	}
	if _, err := ParseTraps("race"); err == nil {
		t.Error("race was taken for a flag")
	}
}

func TestPlacesAreNamedLast(t *testing.T) {
	e := New(RegisterReleased, "released on %v", Place{Line: 3, PC: 0x1008}).Add(", 100%% sure")
	e.Place, e.Calls = Place{PC: 0x1010}, []Place{{PC: 0x1020}}
	located := e.Locate(func(p Place) Place {
		p.Symbol, p.Offset = "main", p.PC-0x1000
		return p
	}, nil)
	const want = "main+0x10: illegal_instruction [register-released]: released on line 3 (main+0x8), 100% sure  called from main+0x20\n"
	if got := located.Error() + located.Details(nil); got != want {
		t.Errorf("got %q", got)
	}
	if e.Message != "released on line 3, 100% sure" {
		t.Errorf("the original became %q", e.Message)
	}
}
