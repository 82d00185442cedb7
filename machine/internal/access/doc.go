// Package access judges every access that a running block makes to memory.
//
// A [View] is the memory as one block sees it: it places the block's tiles in
// local space, checks each access against the rules, records which bytes
// earlier groups touched so as to find races, and saves the global pages that
// a replay of the block would need. Its records are made on first touch and so
// grow with the bytes touched, not with the memory mapped.
package access
