package isa

import (
	"math/bits"
	"slices"

	"example.com/lxsh/internal/plural"
)

var accessSizes = []int{1, 2, 4, 8}

func vectorMemoryOps() []Op {
	plain := loadsAndStores("v.", source("D", AllTypes), source("offset", IntegerTypes), 24, 31)
	q := source("Q", IntegerTypes)
	return slices.Concat(
		section("Loads and stores", plain...),
		section("Bridge loads and stores", bridged(plain)...),
		section("Atomics", atomics()...),
		section("Hardware queues",
			row("v.qpush", operation{}, "Appends X to the FIFO at Q. Gives the free slots in bits 9:0, and 0 (done), 1 (full) or 2 (corrupt) in bits 63:62.", q, source("X", IntegerTypes)).as(QueuePush).checked(QueueDest),
			row("v.qpop", operation{}, "Takes the oldest word of the FIFO at Q. A lane that gets none gives 0 and loses its bit in p.", q).as(QueuePop).checked(QueueDest)),
	)
}

// loadsAndStores returns the 33 mnemonics of one form. A scaled store's shift
// runs from log2 of its size to extraShift more.
func loadsAndStores(prefix string, data, offset Arg, immBits, extraShift int) []Op {
	var loads, stores []Op
	for _, size := range accessSizes {
		w, scale := WidthName(size), bits.TrailingZeros(uint(size))
		scaled, unscaled := signedImm(immBits).scaled(size), signedImm(immBits)
		for _, u := range extensions(size) {
			name := prefix + "l" + w + u
			loads = append(loads, load(name, size, u).at(offset.shifted(0, 31)), load(name+"i", size, u).at(scaled))
			if size > 1 {
				loads = append(loads, load(name+"i.u", size, u).at(unscaled))
			}
		}
		name := prefix + "s" + w
		stores = append(stores, store(name, size, data).at(offset.shifted(scale, scale+extraShift)), store(name+"i", size, data).at(scaled))
		if size > 1 {
			stores = append(stores, store(name+".u", size, data).at(offset.shifted(0, extraShift)), store(name+"i.u", size, data).at(unscaled))
		}
	}
	return append(loads, stores...)
}

// extensions lists the letters that may follow a load's size letter.
func extensions(size int) []string {
	if size == 8 {
		return []string{""}
	}
	return []string{"", "u"}
}

func load(name string, size int, extension string) Op {
	how := ", sign-extended."
	if size == 8 {
		how = "."
	} else if extension == "u" {
		how = ", zero-extended."
	}
	op := row(name, operation{}, "Loads "+plural.Count(size, "byte")+how, address).as(Load)
	op.Size, op.Signed = size, extension == ""
	return op
}

func store(name string, size int, data Arg) Op {
	op := row(name, operation{}, "Stores the low "+plural.Count(size, "byte")+" of "+data.Name+".", data, address).as(Store).to(NoDest)
	op.Size = size
	return op
}

func (op Op) at(offset Arg) Op {
	op.Addressing, op.Offset = RegisterOffset, offset.optional()
	if offset.Kind == ImmediateArg {
		op.Addressing = ImmediateOffset
	}
	return op
}

func bridged(plain []Op) []Op {
	ops := slices.Clone(plain)
	for i := range ops {
		op := &ops[i]
		op.Name += ".brg"
		if op.Class == Load {
			op.Class, op.Dest = LoadBridge, HandleDest
			op.Doc = "Opens a bridge entry with the address of " + plural.Count(op.Size, "byte") + " for each active lane, and gives its handle."
		} else {
			op.Class, op.Args = StoreBridge, []Arg{source("H", IntegerTypes), address}
			op.Doc = "Completes the bridge entry H: copies " + plural.Count(op.Size, "byte") + " for each active lane from its source to this address."
		}
	}
	return ops
}

func atomics() []Op {
	var loads, stores []Op
	for _, size := range []int{4, 8} {
		for _, o := range []operation{add, and, or, xor, atomicByType("max", maxu, maxs), atomicByType("min", minu, mins)} {
			doc := "Replaces " + plural.Count(size, "byte") + " of global memory by their " + o.name + " with R, lowest lane first"
			op := row("v.l"+WidthName(size)+"."+o.name, o, doc+", and gives the old value sign-extended.", address, source("R", IntegerTypes)).as(Atomic).checked(AtomicWidths)
			op.Addressing, op.Size, op.Signed = BaseOnly, size, true
			op.Orderings = []string{"aq", "rl", "f", "aqrl", "aqf", "rlf", "aqrlf"}
			loads = append(loads, op)

			op.Name, op.Dest, op.Doc = "v.s"+WidthName(size)+"."+o.name, NoDest, doc+"."
			op.Orderings = []string{"rl", "f", "rd", "rlf", "rdf", "rlrd", "rlrdf"}
			stores = append(stores, op)
		}
	}
	return append(loads, stores...)
}

// symbolAccesses returns the 32-bit loads and stores whose address is a symbol.
func symbolAccesses(data Arg) []Op {
	var ops []Op
	for _, size := range accessSizes {
		for _, u := range extensions(size) {
			ops = append(ops, load("l"+WidthName(size)+u+".pcr", size, u))
		}
		ops = append(ops, store("s"+WidthName(size)+".pcr", size, data))
	}
	for i := range ops {
		ops[i].Addressing = AtSymbol
	}
	return ops
}
