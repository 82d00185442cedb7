// Package check finds the faults of a program that show without data.
//
// It runs the program as the machine would, but on what is known of each value
// in place of the value, and down both sides of every branch that it cannot
// decide. At each header and instruction it asks packages legal and access, as
// the machine does, so it has no rule and no wording of its own. Unlike the
// machine it goes on after a fault.
//
// # Between blocks
//
// A machineState holds what is known between two blocks: which GGPRs are
// constant, the size and layout of each tile and whether it was released, and
// the shape of ACC. At the start nothing is known, since a script may have set
// any of these.
//
// The programChecker (flow.go) follows the program from each of its entries in
// two phases. While the next block is certain it goes there with the exact
// state, through calls and returns. From the first branch that data decides, it
// keeps one state for each header: what holds on every path to it. It repeats
// until no such state changes, which must come soon, since a state can only
// lose knowledge. In this phase a call leads both into its function and, with
// nothing known, to its return address.
//
// # Inside a body
//
// A groupState is one group at one point of one path. It has two halves:
//
//   - Its occupancy says what each place of the register queues holds: nothing,
//     data of some width, a released register or a bridge handle. That decides
//     every rule about registers, so states whose occupancies differ are never
//     merged.
//   - Its values and facts say what is known of the scalars and the mask. A value
//     is a constant, or else a name that stands for one unknown number, so two
//     registers with one name are equal. A fact says how two values compare, and
//     comes from a branch on the path. They serve to rule out branches, and to
//     work out addresses in tiles.
//
// The walker (walk.go) moves the states through the body, and records at each
// instruction its outcomes: the rules that it broke on some path, and whether
// it broke none on some other. Findings are made of those at the end.
//
// # Bounded work
//
// The work is bounded by forgetting, never by leaving a path out. Paths that
// meet are merged, loops are unrolled only so far (merge.go), and a body that
// still has too many states is walked again with no regard to its conditions.
// So a limit can add a finding that depends on data, but cannot hide a fault in
// the use of registers.
package check
