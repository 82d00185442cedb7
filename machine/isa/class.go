package isa

// Class says which part of an executor runs an instruction.
type Class uint8

// The classes. Those down to SetCondition, atomics and branches have an [Op.Fn].
const (
	Compute      Class = iota // Fn of the sources, then the immediates
	Compare                   // as Compute, giving 1 or 0; into p, a bit for each lane
	Move                      // as Compute, in every lane whatever the mask
	MaskSelect                // as Move; Fn gets the lane's bit of the first source
	Reduce                    // Fn folds one lane into the value so far
	Shuffle                   // Fn of lane, segment size and offset gives the lane to read
	SetCondition              // Fn decides whether a COND block branches
	Load
	Store
	LoadBridge
	StoreBridge
	Atomic // Fn of the old value and the source gives the new value
	QueuePush
	QueuePop
	Branch       // taken if Fn of the sources is not 0; with no sources, Fn of p
	JumpRegister // to the source plus the immediate
	SystemGet
	SystemSet // with a destination it gives the old value
	BlockState
	Stop
	Excluded    // exists in the architecture, but in none of these blocks
	SetTarget   // the source is the address at which an indirect block goes on
	SystemCall  // acrc: the immediate 1 asks for a Linux system call
	Breakpoint  // ebreak, which always raises
	Undecodable // a word that decodes to nothing, which always raises

	classCount
)

// Trait is a set of facts about an instruction: what it reads and writes
// beside its operands, and in which lanes it works.
type Trait uint16

// The traits.
const (
	// Pure means that the result in a lane is Fn of that lane's operands.
	Pure Trait = 1 << iota
	// Loads and Stores mean that the instruction reads and writes memory. That
	// is global memory, unless the instruction is Local. A FIFO counts.
	Loads
	Stores
	// mayBeLocal means that the 64-bit forms take the suffix .local.
	mayBeLocal
	ReadsSSR
	WritesSSR
	// Jumps means that the next instruction may be another than the following one.
	Jumps
	// IgnoresMask means that a vector result is written in every lane that exists.
	IgnoresMask
	// SpansLanes means that the instruction works in every active lane even
	// though its destination, if it has one, is a scalar.
	SpansLanes
)

// classes has a row for each class, which gives the traits of its instructions.
var classes = [classCount]struct {
	name   string
	traits Trait
}{
	Compute:      {"compute", Pure},
	Compare:      {"compare", Pure},
	Move:         {"move", Pure | IgnoresMask},
	MaskSelect:   {"mask select", IgnoresMask},
	Reduce:       {"reduce", SpansLanes},
	Shuffle:      {"shuffle", 0},
	SetCondition: {"set condition", Pure},
	Load:         {"load", Loads | mayBeLocal},
	Store:        {"store", Stores | mayBeLocal},
	LoadBridge:   {"load bridge", Loads | mayBeLocal | SpansLanes},
	StoreBridge:  {"store bridge", Stores | mayBeLocal | SpansLanes},
	Atomic:       {"atomic", Loads | Stores},
	QueuePush:    {"queue push", Loads | Stores},
	QueuePop:     {"queue pop", Loads | Stores},
	Branch:       {"branch", Jumps},
	JumpRegister: {"jump register", Jumps},
	SystemGet:    {"system get", ReadsSSR},
	SystemSet:    {"system set", ReadsSSR | WritesSSR},
	BlockState:   {"block state", 0},
	Stop:         {"stop", 0},
	Excluded:     {"excluded", 0},
	SetTarget:    {"set target", 0},
	SystemCall:   {"system call", 0},
	Breakpoint:   {"breakpoint", 0},
	Undecodable:  {"undecodable", 0},
}

// Classes lists every class.
func Classes() []Class {
	all := make([]Class, classCount)
	for i := range all {
		all[i] = Class(i)
	}
	return all
}

func (c Class) String() string {
	if c >= classCount {
		return nameOf(c)
	}
	return classes[c].name
}

// Has reports whether the instruction has any of the traits.
func (op *Op) Has(traits Trait) bool { return classes[op.Class].traits&traits != 0 }

// OperandCheck names the test that an instruction's operands must pass when it
// runs, or else raise bad-operand. Package legal holds the tests.
type OperandCheck uint8

// The tests of operands.
const (
	AnyOperands    OperandCheck = iota // whatever assembles is legal
	OneFloatType                       // all sources have one type
	ConvertedTypes                     // the widths and counts suit the conversion
	FieldInSource                      // the bit field M, N fits the source
	ReversedUnits                      // M and N are powers of two with N < M
	ScalarMask                         // the first source is the same in every lane
	ReducedDest                        // the destination is t, u or a GGPR, at width d
	AtomicWidths                       // the source and the destination are as wide as the access
	QueueDest                          // the destination is a vector queue, at width d
)
