package trace

// DiffWithin is [Diff] with another limit on the memory of waiting lines.
var DiffWithin = diff
