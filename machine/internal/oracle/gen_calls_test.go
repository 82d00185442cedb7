package oracle

import (
	"fmt"

	"example.com/lxsh/machine/isa"
)

// This file writes the blocks that call functions, keep frames, copy memory and
// call the system.

func (g *generator) headerf(format string, args ...any) { fmt.Fprintf(&g.headers, format, args...) }
func (g *generator) bodyf(format string, args ...any)   { fmt.Fprintf(&g.bodies, format, args...) }

// call writes a function, which the program jumps over, and then a call of it.
func (g *generator) call() {
	function, caller, back := g.newLabel(), g.newLabel(), g.newLabel()
	g.headerf("\tBSTART DIRECT, %s\n%s:\n", caller, function)
	g.function()
	g.headerf("%s:\n", caller)
	g.choose(
		choice{2, func() { g.headerf("\tBSTART CALL, %s, ra=%s\n", function, back) }},
		choice{2, func() {
			g.headerf("\tBSTART.STD CALL, %s\n\t%ssetret %s, ->ra\n", function, oneOf(g.dice, "", "c.", "hl."), back)
		}},
		choice{2, func() {
			g.headerf("\tBSTART %s\n\tsetret %s, ->ra\n\taddi ra, %d, ->t\n\tsetret %s, ->ra\n\t%ssetc.tgt t#1\n",
				oneOf(g.dice, "ICALL", "IND"), function, weightIf(g.sloppy, g.IntN(2)), back, oneOf(g.dice, "", "c."))
		}})
	g.headerf("%s:\n\t%s\n", back, oneOf(g.dice, "B.HINT TRACE.end", "C.BSTART"))
}

// function writes a function that opens a frame, works, and returns in any of the ways.
func (g *generator) function() {
	f := isa.Frame{First: returnAddress, Last: firstArgument + isa.GGPR(g.IntN(isa.GGPRCount-2))}
	f.Size = 8 * int64(len(savedRegisters(f))+oneOf(g.dice, 0, 1, g.IntN(40)))
	if g.sloppy && g.chance(30) {
		f.Size = oneOf(g.dice, f.Size-8, 32760)
	}
	frame := func(mnemonic string) { g.headerf("\t%s [%v ~ %v], sp!, %d\n", mnemonic, f.First, f.Last, f.Size) }
	frame("FENTRY")
	g.choose(choice{3, g.scalarBlock}, choice{1, g.copyOrFill}, choice{1, g.tileMove})
	if g.sloppy && g.chance(30) {
		f.Size += 8 * oneOf[int64](g.dice, 1, 2000)
		f.Size = min(f.Size, 32760)
	}
	exit := oneOf(g.dice, "FRET.STK", "FRET.RA", "FEXIT")
	frame(exit)
	if exit == "FEXIT" {
		g.headerf("\tC.BSTART.STD RET\n\tc.setc.tgt ra\n")
	}
}

func (g *generator) copyOrFill() {
	count := oneOf(g.dice, 0, 1, g.IntN(300), g.IntN(3000))
	if g.sloppy && g.chance(30) {
		count = oneOf(g.dice, 65535, 65536)
	}
	to, from := firstResult, firstResult+1
	g.headerf("\tBSTART\n\taddi %v, %d, ->%v\n\taddi %v, %d, ->%v\n\thl.liu %d, ->%v\n",
		oneOf(g.dice, outputPointer, outputPointer, outputPointer, movePointer), g.IntN(1000), to,
		oneOf(g.dice, inputPointer, inputPointer, outputPointer), g.IntN(1000), from, count, loopCounter)
	g.headerf("\t%s [%v, %v, %v]\n", oneOf(g.dice, "MCOPY", "MCOPY", "MSET"), to, from, loopCounter)
}

// systemCall writes a system call. It saves the pointers that the arguments
// replace, and restores them afterwards.
func (g *generator) systemCall() {
	number := oneOf(g.dice, 64, 64, 66, 66, 29, 93, 94, 56)
	g.headerf("\tFENTRY [a0 ~ a2], sp!, 32\n\tBSTART\n\taddi %v, 0, ->u\n\taddi zero, %d, ->a2\n", oneOf(g.dice, inputPointer, movePointer), g.IntN(200))
	if number == 66 {
		g.headerf("\tsdi u#1, [a1, 0]\n\tsdi a2, [a1, 8]\n\tsdi a1, [a1, 16]\n\tsdi a2, [a1, 24]\n\taddi zero, %d, ->a2\n", g.IntN(3))
	} else {
		g.headerf("\taddi u#1, 0, ->a1\n")
	}
	g.headerf("\taddi zero, %d, ->a0\n\taddi zero, %d, ->u\n", oneOf(g.dice, 1, 1, 2, 3), number)
	g.headerf("\taddi %v, 0, ->%v\n\taddi u#1, 0, ->%[1]v\n", callNumber, loopCounter)
	request := "acrc 1"
	if g.sloppy {
		request = oneOf(g.dice, request, "acrc 0", "ebreak 0")
	}
	g.headerf("\t%s\n\t%s\n\taddi a0, 0, ->%v\n\taddi %v, 0, ->%v\n", oneOf(g.dice, "BSTART.SYS", "BSTART.AUX FALL"), request, firstResult, loopCounter, callNumber)
	g.headerf("\tFEXIT [a0 ~ a2], sp!, 32\n")
}
