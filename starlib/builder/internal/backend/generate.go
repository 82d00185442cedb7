package backend

// Options says what to generate code for, and makes the choices that have no
// answer that is always best.
type Options struct {
	// VectorQueues is 4, or 2 under VS8.
	VectorQueues int
	// Bridge lets a load and its only store become a bridge pair.
	Bridge bool
	// Schedule moves computations down to their first use.
	Schedule bool
	// Slack is how many places in the queues a loop keeps free for the work of a
	// round, by computing values again where it could have held them.
	Slack int
	// Thorough searches longer for a placement with fewer moves.
	Thorough bool
}

// Code is a body, as lines of assembly.
type Code struct {
	Lines []Line
	// StackBytes is how much of a stack the lines use.
	StackBytes int
	// Cost estimates the instructions that a group runs. Overhead is the part of
	// it that only moves, spills or recomputes values, or is [Inst.Avoidable].
	Cost, Overhead float64
}

// Generate turns a tree of regions, which it consumes, into code.
func Generate(root *Region, options Options) Code {
	prune(root)
	flatten(root)
	prune(root)
	dropCopies(root)
	if options.Bridge {
		pairBridges(root)
	}
	if options.Schedule {
		root.eachRegion(schedule)
	}
	widenUniforms(root)
	relievePressure(root, options)
	values := analyze(root)
	stack := layOutStack(root)
	return emit(root, place(root, values, options), values, stack)
}
