package access

// Kind is what an access does to its bytes.
type Kind uint8

// The kinds of access.
const (
	Read Kind = iota
	Write
	Atomic
	kindCount
)

func (k Kind) String() string { return [...]string{"load", "store", "atomic"}[k] }
