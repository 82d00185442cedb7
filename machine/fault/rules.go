package fault

// The kinds of exception. The first five are what hardware raises; Race and
// Undefined are what it gets silently wrong. Float and Assertion are raised only
// where the user has asked for them.
const (
	IllegalParameter   Kind = "illegal_parameter"
	IllegalInstruction Kind = "illegal_instruction"
	Bridge             Kind = "bridge"
	OutOfBounds        Kind = "out_of_bounds"
	MemoryFault        Kind = "memory_fault"
	Race               Kind = "race"
	Undefined          Kind = "undefined"
	Float              Kind = "float"
	Assertion          Kind = "assertion"
	Limit              Kind = "limit"
)

// The rules, in order of precedence: where several apply at once, the lowest
// is raised. The zero Rule is no rule.
const (
	TooManyInputTiles Rule = iota + 1
	TooManyOutputTiles
	TooManyInputGGPRs
	TooManyOutputGGPRs
	InputGGPRRepeated
	OutputGGPRRepeated
	LoopBoundRange
	TileSize
	TileListLast
	StackPosition
	TileEmpty
	TileReleased
	GroupLimit
	BlockLimit

	MatrixType
	AccEmpty
	AccMismatch
	AccSize
	TileLayout
	TileShape
	FrameSize
	CopyLength
	CopyOverlap
	BranchTarget
	SystemCall

	BadEncoding
	GlobalAccessInVectorBlock
	NotAllowedInBlock
	GGPRWriteNotReduce
	ReduceOutputIsInput // also raised at the header, just before StackPosition
	GGPRNotBound
	QueueNotAvailable
	ContiguousNeedsScalar
	BridgeIllegalRead
	BridgeWidthMismatch
	BridgeMultipleStores
	BridgeStoreWithoutLoad
	BridgeUnpairedLoad
	RegisterEmpty
	RegisterReleased
	RegisterWidthMismatch
	BadOperand
	SSRUnknown
	SSRReadOnly
	BranchOutOfBody
	TileNotBound
	StoreToInputTile
	LocalLoadOutOfRange
	LocalStoreOutOfRange
	UnmappedLoad
	UnmappedStore
	ReadonlyStore
	MisalignedAtomic
	WriteWriteRace
	ReadWriteRace
	UninitializedRead
	LaneOverlap
	StorePastLength
	BridgeSourceChanged
	BridgeInactiveSource
	NonUniformScalar
	FloatInvalid
	FloatDivideByZero
	FloatOverflow
	FloatUnderflow
	FloatInexact
	AssertionFailed
	StepLimit

	ruleCount
)

type ruleInfo struct {
	id          string
	kind        Kind
	trap        *Trap
	explanation string
	// whenIgnored says what happens in place of the exception. It is empty
	// for a rule that cannot be ignored.
	whenIgnored string
}

var (
	trapInstruction = &Trap{0, 3}
	trapParameter   = &Trap{4, 2}
	trapBounds      = &Trap{1, 6}
	trapStore       = &Trap{1, 3}
)

var rules = [ruleCount]ruleInfo{
	TooManyInputTiles:  {"too-many-input-tiles", IllegalParameter, trapParameter, "A header lists more than 8 input tiles.", ""},
	TooManyOutputTiles: {"too-many-output-tiles", IllegalParameter, trapParameter, "A header lists more than 4 output tiles; a stack counts as one.", ""},
	TooManyInputGGPRs:  {"too-many-input-ggprs", IllegalParameter, trapParameter, "A header lists more than 12 input GGPRs.", ""},
	TooManyOutputGGPRs: {"too-many-output-ggprs", IllegalParameter, trapParameter, "A header lists more than 4 output GGPRs.", ""},
	InputGGPRRepeated:  {"input-ggpr-repeated", IllegalParameter, trapParameter, "A GGPR stands twice among a header's inputs.", "each mention takes its own `ri`, and the GGPR's own name means the first"},
	OutputGGPRRepeated: {"output-ggpr-repeated", IllegalParameter, &Trap{4, 3}, "A GGPR stands twice among a header's outputs.", ""},
	LoopBoundRange:     {"loop-bound-range", IllegalParameter, trapParameter, "A loop bound lies outside 0..65535.", ""},
	TileSize:           {"tile-size", IllegalParameter, trapParameter, "A tile's size is not a power of two from 256 B to 256 KB, or the stacks of all groups exceed 512 KB.", "tiles of 32, 64 and 128 bytes are allowed"},
	TileListLast:       {"tile-list-last", IllegalParameter, trapParameter, "In a split header the final tile descriptor lacks `last`, or an earlier one has it.", ""},
	StackPosition:      {"stack-position", IllegalInstruction, trapInstruction, "The stack `S` stands neither second among the outputs nor alone.", "the stack is `ts` wherever it stands, and the other outputs are `to`, `to2` and `to3`"},
	TileEmpty:          {"tile-empty", IllegalInstruction, trapInstruction, "An input names a place in a tile queue that was never pushed.", ""},
	TileReleased:       {"tile-released", IllegalInstruction, trapInstruction, "An input names a tile that an earlier block released by naming it without `.reuse`.", ""},
	GroupLimit:         {"group-limit", Limit, nil, "A block has more groups than the machine's `max_groups`.", ""},
	BlockLimit:         {"block-limit", Limit, nil, "A program ran more blocks than the machine's `max_blocks`.", ""},

	MatrixType:   {"matrix-type", IllegalInstruction, trapInstruction, "A matrix block or a tile conversion names element types that it cannot take, such as a float with an integer.", ""},
	AccEmpty:     {"acc-empty", IllegalInstruction, trapInstruction, "An `.ACC` multiply or an ACCCVT finds the accumulator empty.", ""},
	AccMismatch:  {"acc-mismatch", IllegalParameter, trapParameter, "An `.ACC` multiply has another M, N or type than the accumulator, or an ACCCVT has another type or larger bounds.", ""},
	AccSize:      {"acc-size", IllegalParameter, trapParameter, "A multiply's result, at 4 bytes an element, is larger than the size that its header gives the accumulator.", ""},
	TileLayout:   {"tile-layout", Undefined, nil, "A block reads a tile in another layout than the tile was made in, and one of the two is fractal.", "the tile's bytes are read in the layout that the block names"},
	TileShape:    {"tile-shape", IllegalParameter, trapParameter, "The rows and columns of a tile move or a matrix block do not fit its tiles or are not whole fractals, or a gather's offsets have no legal width.", ""},
	FrameSize:    {"frame-size", IllegalParameter, trapParameter, "A frame block's size is less than 8 bytes for each register that it lists.", ""},
	CopyLength:   {"copy-length", IllegalParameter, trapParameter, "An MCOPY or MSET covers more than 65535 bytes.", ""},
	CopyOverlap:  {"copy-overlap", Undefined, nil, "The source and the destination of an MCOPY share a byte.", "the bytes are copied one by one, upward"},
	BranchTarget: {"branch-target", IllegalInstruction, trapInstruction, "A branch, call or return between blocks goes to an address where no header starts.", ""},
	SystemCall:   {"system-call", IllegalInstruction, trapInstruction, "The program runs `ebreak`, or asks for a system call other than exit, write, writev and ioctl.", ""},

	BadEncoding:               {"bad-encoding", IllegalInstruction, trapInstruction, "The program runs a word of machine code that encodes no instruction or header.", ""},
	GlobalAccessInVectorBlock: {"global-access-in-vector-block", IllegalInstruction, trapInstruction, "A VPAR or VSEQ block loads from or stores to global memory, directly, through a bridge, an atomic or a FIFO.", "the block runs as its memory twin, MPAR or MSEQ"},
	NotAllowedInBlock:         {"not-allowed-in-block", IllegalInstruction, trapInstruction, "This kind of block excludes the instruction or one of its registers.", ""},
	GGPRWriteNotReduce:        {"ggpr-write-not-reduce", IllegalInstruction, trapInstruction, "Something other than a reduction writes a GGPR or an `ro` register in a body.", ""},
	ReduceOutputIsInput:       {"reduce-output-is-input", IllegalInstruction, trapInstruction, "A GGPR is both an input and an output of a block, or the body reads an output GGPR or an `ro` register.", ""},
	GGPRNotBound:              {"ggpr-not-bound", IllegalInstruction, trapInstruction, "The body names a GGPR, `ri` or `ro` register that the header did not list.", ""},
	QueueNotAvailable:         {"queue-not-available", IllegalInstruction, trapInstruction, "The body uses `vm` or `vn` under VS8.", ""},
	ContiguousNeedsScalar:     {"contiguous-needs-scalar", IllegalInstruction, trapInstruction, "An address with a bare `lc0` term has a per-lane base or offset.", ""},
	BridgeIllegalRead:         {"bridge-illegal-read", Bridge, trapInstruction, "A bridge handle, open or done, is read by anything but the first operand of a store bridge.", ""},
	BridgeWidthMismatch:       {"bridge-width-mismatch", Bridge, trapInstruction, "A store bridge's access size differs from that of its load bridge.", ""},
	BridgeMultipleStores:      {"bridge-multiple-stores", Bridge, trapInstruction, "A store bridge names an entry that is done; or it names no handle, and the group has a done entry and no open one.", ""},
	BridgeStoreWithoutLoad:    {"bridge-store-without-load", Bridge, trapInstruction, "A store bridge names a register that holds no handle.", ""},
	BridgeUnpairedLoad:        {"bridge-unpaired-load", Bridge, trapInstruction, "A bridge entry is still open at `bstop`, or its handle is pushed off its queue.", ""},
	RegisterEmpty:             {"register-empty", IllegalInstruction, trapInstruction, "An instruction reads a place in a register queue that was never written.", ""},
	RegisterReleased:          {"register-released", IllegalInstruction, trapInstruction, "An instruction reads a vector register that an earlier one released by reading it without `.reuse`.", ""},
	RegisterWidthMismatch:     {"register-width-mismatch", IllegalInstruction, trapInstruction, "A vector register is read at another width than it was written.", ""},
	BadOperand:                {"bad-operand", IllegalInstruction, trapInstruction, "The operands can be encoded but are illegal for the instruction, such as float sources of two types or a bit field wider than its source.", ""},
	SSRUnknown:                {"ssr-unknown", IllegalInstruction, trapInstruction, "No system register has this id.", ""},
	SSRReadOnly:               {"ssr-read-only", IllegalInstruction, trapInstruction, "`ssrset` or `ssrswap` names a read-only system register.", ""},
	BranchOutOfBody:           {"branch-out-of-body", IllegalInstruction, trapInstruction, "A taken branch leaves the body, or `jr` lands inside an instruction.", ""},
	TileNotBound:              {"tile-not-bound", OutOfBounds, trapBounds, "The body names a tile that the header did not bind.", ""},
	StoreToInputTile:          {"store-to-input-tile", OutOfBounds, trapBounds, "A local store falls inside an input tile.", ""},
	LocalLoadOutOfRange:       {"local-load-out-of-range", OutOfBounds, trapBounds, "A byte of a local load lies outside the block's input and output tiles.", ""},
	LocalStoreOutOfRange:      {"local-store-out-of-range", OutOfBounds, trapBounds, "A byte of a local store lies outside the block's output tiles.", ""},
	UnmappedLoad:              {"unmapped-load", MemoryFault, &Trap{1, 0}, "A load touches global memory that no region maps.", ""},
	UnmappedStore:             {"unmapped-store", MemoryFault, trapStore, "A store or atomic touches global memory that no region maps.", ""},
	ReadonlyStore:             {"readonly-store", MemoryFault, trapStore, "A store or atomic touches a read-only region.", ""},
	MisalignedAtomic:          {"misaligned-atomic", MemoryFault, &Trap{1, 4}, "An atomic's address is not a multiple of its size.", ""},
	WriteWriteRace:            {"write-write-race", Race, nil, "Two groups of a VPAR or MPAR block write the same byte, even with the same value.", "the groups run one after another"},
	ReadWriteRace:             {"read-write-race", Race, nil, "One group of a VPAR or MPAR block reads a byte that another writes.", "the groups run one after another"},
	UninitializedRead:         {"uninitialized-read", Undefined, nil, "A load, a tile move or a matrix block reads a byte that nothing wrote: in a tile, in a stack, or in a region that was mapped as unwritten.", "unwritten bytes read as 0"},
	LaneOverlap:               {"lane-overlap", Undefined, nil, "Two lanes of one store write the same byte, with different values or after the group has loaded it, so that an update is lost.", "the highest lane wins"},
	StorePastLength:           {"store-past-length", Undefined, nil, "A store falls inside an output tile, but beyond the elements that the script asked for.", "the store takes effect"},
	BridgeSourceChanged:       {"bridge-source-changed", Undefined, nil, "A store changed an open bridge entry's source bytes before its store bridge moved them.", "the bridge copies what is there at the store"},
	BridgeInactiveSource:      {"bridge-inactive-source", Undefined, nil, "A lane is on at a store bridge and was off at its load bridge.", "lanes without a source are skipped"},
	NonUniformScalar:          {"non-uniform-scalar", Undefined, nil, "An instruction on the scalar lane has a per-lane source on which the active lanes disagree.", "the lowest active lane gives the value"},
	FloatInvalid:              {"float-invalid", Float, nil, "The machine traps `invalid`, and an instruction has no sensible result, as for 0/0, inf - inf or a conversion out of range.", ""},
	FloatDivideByZero:         {"float-divide-by-zero", Float, nil, "The machine traps `divide_by_zero`, and an instruction makes an exact infinity from finite operands.", ""},
	FloatOverflow:             {"float-overflow", Float, nil, "The machine traps `overflow`, and a result is too large for its type.", ""},
	FloatUnderflow:            {"float-underflow", Float, nil, "The machine traps `underflow`, and a result is both tiny and inexact.", ""},
	FloatInexact:              {"float-inexact", Float, nil, "The machine traps `inexact`, and a result has to be rounded.", ""},
	AssertionFailed:           {"assertion-failed", Assertion, nil, "The condition of a kernel's `k.require` is false in an active lane.", ""},
	StepLimit:                 {"step-limit", Limit, nil, "A group ran more instructions than the machine's `max_steps`.", ""},
}
