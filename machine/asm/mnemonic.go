package asm

import (
	"maps"
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// Mnemonics that the architecture has and the table does not, without prefix
// or suffixes.
var (
	laterRevision = strings.Fields("abs absdif dot fdot fln frint relu lrelu frelu flrelu fequ fneu fltu fgeu")
	systemStems   = strings.Fields(`fence lr sc swap swapb swaph swapw swapd casb cash casw casd bc dc ic tc tlb
		acre assert bse bwe bwi bwt qmt qpush qpop`)
)

// withoutPrefix drops the prefix that gives an instruction's form.
func withoutPrefix(mnemonic string) string {
	if isa.FormOf(mnemonic) == isa.Plain {
		return mnemonic
	}
	_, rest, _ := strings.Cut(mnemonic, ".")
	return rest
}

// mnemonic finds the instruction's row, and reads what its suffix says.
func (r *instructionReader) mnemonic(name string, at int) {
	if op := isa.Lookup(name); op != nil {
		r.in.Op = op
		switch {
		case op.Conversion != nil:
			r.failAt(at, "%s needs the types that it converts between, as in %s", name, exampleMnemonic(op))
		case op.Suffixes != 0:
			r.failAt(at, "%s needs its type, as in %s (or did you mean v.%s?)", name, exampleMnemonic(op), name)
		}
		return
	}
	dot := strings.LastIndexByte(name, '.')
	op, suffix := isa.Lookup(name[:max(dot, 0)]), name[dot+1:]
	r.in.Op = op
	switch {
	case op == nil:
		r.outsideTable(name, at)
	case op.Suffixes != 0:
		r.typeSuffix(suffix, at+dot+1)
	case op.Conversion != nil:
		r.conversion(suffix, at+dot+1)
	case suffix == "local" && op.TakesLocal():
		r.in.Local = true
	case slices.Contains(op.Orderings, suffix):
		r.in.Ordering = suffix
	case suffix == "local" && op.Class == isa.Atomic:
		r.failAt(at+dot, "atomics have no .local form: they reach only global memory")
	case suffix == "local" && op.Addressing != isa.NoAddress:
		r.failAt(at+dot, "%s has no .local form: to reach a tile from the scalar lane, use an l. load or store", op.Name)
	case op.Class == isa.Atomic:
		r.failAt(at+dot, "%s takes no .%s: its orderings are %s", op.Name, clip(suffix), strings.Join(op.Orderings, " "))
	default:
		r.outsideTable(name, at)
	}
}

// typeSuffix reads the T, or the <from>2<to>, that ends the mnemonic of a 32-bit float instruction.
func (r *instructionReader) typeSuffix(suffix string, at int) {
	op := r.in.Op
	read := func(name string, allowed isa.TypeSet, at int) isa.Type {
		t, known := isa.ParseType(name)
		if !known || !allowed.Has(t) {
			r.failAt(at, "%s takes one of the types %s here, as in %s", op.Name, strings.Join(names(allowed.List()), " "), exampleMnemonic(op))
		}
		return t
	}
	if op.Conversion == nil {
		r.suffix = read(suffix, op.Suffixes, at)
		return
	}
	results := isa.IntegerTypes
	if op.Conversion.ToFloat {
		results = isa.ScalarFloatTypes
	}
	from, to, _ := strings.Cut(suffix, "2")
	r.suffix = read(from, op.Suffixes, at)
	r.in.From, r.in.To = r.suffix.Element(), read(to, results, at+min(len(from)+1, len(suffix))).Element()
}

func exampleMnemonic(op *isa.Op) string {
	mnemonic, _, _ := strings.Cut(op.Example(), " ")
	return mnemonic
}

// outsideTable deals with a mnemonic that has no row.
func (r *instructionReader) outsideTable(name string, at int) {
	form, written := isa.FormOf(name), clip(r.text[at:at+len(name)])
	stem, _, _ := strings.Cut(withoutPrefix(name), ".")
	short := form == isa.Compressed || form == isa.HalfLong
	switch {
	case form.Bytes() == 8 && slices.Contains(laterRevision, stem):
		r.failAt(at, "%s is from a later revision of the architecture, and out of scope", written)
	case name == "l.qpush" || name == "l.qpop":
		r.failAt(at, "%s is out of scope: only v.qpush and v.qpop reach hardware queues", written)
	case name == "hl.ssrget" || name == "hl.ssrset":
		r.failAt(at, "%s is out of scope, with the system registers above 0xfff that it reaches", written)
	case short && r.inScalarBlock:
		r.failAt(at, "%s is not among the c. and hl. forms that lxsh models%s", written, hint(name, mnemonics()))
	case short, form == isa.Plain && isExcluded(name):
		r.in.Op = isa.ExcludedOp(name)
	case strings.Contains(name, ".local.") || strings.Contains(name, ".brg.u"):
		r.failAt(at, "unknown instruction %s: the suffixes stand in the order .u.brg.local", written)
	case r.sees("<"):
		r.failAt(at, "unknown block %s%s; most built-in tile operations are out of scope", written, hint(name, blockNames()))
	case form == isa.Plain && isa.Lookup("v."+name) != nil:
		r.failAt(at, "unknown instruction %s (did you mean v.%s?)", written, name)
	default:
		r.failAt(at, "unknown instruction %s%s", written, hint(name, mnemonics()))
	}
}

// isExcluded recognises the 32-bit instructions of system and float blocks that lxsh does not model.
func isExcluded(name string) bool {
	stem, suffixes, _ := strings.Cut(name, ".")
	if slices.Contains(systemStems, stem) {
		return true
	}
	operation, _, _ := strings.Cut(suffixes, ".")
	if atomic := isa.Lookup("v." + stem + "." + operation); atomic != nil && atomic.Class == isa.Atomic {
		return true
	}
	twin := isa.Lookup("l." + stem)
	return twin != nil && twin.Float() && suffixes != ""
}

// mnemonics lists the words that may start a statement.
func mnemonics() []string {
	var all []string
	for _, op := range isa.Ops() {
		all = append(all, op.Name)
		if op.TakesLocal() {
			all = append(all, op.Name+".local")
		}
	}
	all = append(all, blockNames()...)
	for _, kind := range isa.BlockKinds() {
		if unit := kind.Info().Unit; unit != "" {
			all = append(all, "BSTART."+unit)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(descriptors)) {
		all = append(all, strings.ToUpper(name))
	}
	return all
}

// conversion reads <from>2<to>. The 2 runs into the names' digits, but only
// one split ever gives two names.
func (r *instructionReader) conversion(pair string, at int) {
	in, c := r.in, r.in.Op.Conversion
	for i := range min(len(pair), longestQuote) {
		if pair[i] != '2' {
			continue
		}
		if from, to := isa.ParseElementType(pair[:i]), isa.ParseElementType(pair[i+1:]); from != nil && to != nil {
			in.From, in.To = from, to
			if given := (isa.Conversion{FromFloat: from.Format != nil, ToFloat: to.Format != nil}); given != *c {
				r.failAt(at, "%s does not convert %s to %s: %s does", in.Op.Name, from.Name, to.Name, converter(in.Op.Form, given))
			}
			return
		}
	}
	var known []string
	for _, from := range isa.ElementTypes() {
		for _, to := range isa.ElementTypes() {
			if (from.Format != nil) == c.FromFloat && (to.Format != nil) == c.ToFloat {
				known = append(known, from.Name+"2"+to.Name)
			}
		}
	}
	r.failAt(at, "unknown types %q in %s%s", clip(pair), in.Op.Name, hint(pair, known))
}

// converter names the instruction of a form that makes a conversion.
func converter(form isa.Form, c isa.Conversion) string {
	ops := isa.Ops()
	return ops[slices.IndexFunc(ops, func(op *isa.Op) bool { return op.Form == form && op.Conversion != nil && *op.Conversion == c })].Name
}
