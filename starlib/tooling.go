package starlib

import "example.com/lxsh/internal/tooling"

// commandSession implements [tooling.Session]. It is a type of its own so that
// its methods are no part of [Interpreter].
type commandSession struct{ *Interpreter }

func init() {
	tooling.Of = func(in any) tooling.Session { return commandSession{in.(*Interpreter)} }
	tooling.Help = helpTopic
	tooling.ScanEntry = scanEntry
}
