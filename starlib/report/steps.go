package report

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// The steps of a group are packed one after another, and assets/data.js unpacks
// them. Numbers are little-endian. A step is:
//
//	uvarint   the instruction's place in the body
//	byte      the flags below
//	8 bytes   the mask, if hasMask; else it is that of the step before
//	list      the values written, if hasValues
//	8 bytes   the lanes that made an access, if hasAccess
//	list      the address of each of those lanes, if hasAccess
//
// A list is a byte for its length, a byte for a width, and 8 bytes for a base.
// Then come the items less the base, each of that width. If the width is 0, the
// items step evenly from the base, by the 8 bytes that follow.
const (
	isPerLane = 1 << iota
	hasMask
	hasValues
	hasAccess
)

const (
	// chunkBytes is about the size of the pieces in which a long group is thinned.
	chunkBytes = 16 << 10
	// maxLogBytes bounds the steps of one group, and maxOrdinaryBytes those of
	// all the groups that are not important, before they are deflated.
	maxLogBytes      = 8 << 20
	maxOrdinaryBytes = 6 << 20
)

// stepLogs holds the steps of the groups that are kept, in running order.
type stepLogs struct {
	list []*stepLog
	// current is the log of the group that is running, or nil if it has none.
	current       *stepLog
	ordinaryBytes int
}

// stepLog is the steps of one group. A long one lacks some from its middle.
type stepLog struct {
	group int
	// firstEvent is how many events came before the group's first.
	firstEvent uint64
	important  bool
	// spare says that there is no room for the log, unless its group is the last.
	spare bool

	chunks      []chunk
	steps, size int
	mask        uint64
}

// chunk is packed steps that follow each other. The first has its mask.
type chunk struct {
	first, count int
	data         []byte
}

// start begins a group. One for which there is no room is recorded all the same
// if it mayMatter, until the next one starts.
func (l *stepLogs) start(group int, firstEvent uint64, important, mayMatter bool) {
	if last := l.current; last != nil && last.spare {
		l.list = l.list[:len(l.list)-1]
	} else if last != nil && !last.important {
		l.ordinaryBytes += last.size
	}
	l.current = nil
	hasRoom := important || l.ordinaryBytes < maxOrdinaryBytes && len(l.list) < maxListedGroups
	if hasRoom || mayMatter {
		l.current = &stepLog{group: group, firstEvent: firstEvent, important: important, spare: !hasRoom}
		l.list = append(l.list, l.current)
	}
}

func (l *stepLogs) isRecording() bool { return l.current != nil }

func (l *stepLogs) has(group int) bool {
	return slices.ContainsFunc(l.list, func(log *stepLog) bool { return log.group == group })
}

func (l *stepLogs) add(s step) {
	log := l.current
	if log == nil {
		return
	}
	if n := len(log.chunks); n == 0 || len(log.chunks[n-1].data) >= chunkBytes {
		log.thin(maxLogBytes)
		log.chunks = append(log.chunks, chunk{first: s.number})
	}
	c := &log.chunks[len(log.chunks)-1]
	before := len(c.data)
	c.data = appendStep(c.data, s, c.count == 0 || s.P != log.mask)
	c.count++
	log.steps, log.size, log.mask = log.steps+1, log.size+len(c.data)-before, s.P
}

// thin drops chunks until the log has at most so many bytes. It keeps the start,
// and more of the end, which is where a fault is.
func (log *stepLog) thin(most int) {
	head := max(most/chunkBytes/4, 1)
	end := head
	for ; log.size > most && end < len(log.chunks)-1; end++ {
		log.size -= len(log.chunks[end].data)
	}
	if end == head {
		return
	}
	// A gap from an earlier thinning is widened, so that there is never a second.
	for i := end + 1; i < len(log.chunks); i++ {
		if before := log.chunks[i-1]; before.first+before.count != log.chunks[i].first {
			for ; end < i; end++ {
				log.size -= len(log.chunks[end].data)
			}
		}
	}
	log.chunks = slices.Delete(log.chunks, head, end)
}

func appendStep(b []byte, s step, withMask bool) []byte {
	b = append(binary.AppendUvarint(b, uint64(s.index)), 0)
	flags := len(b) - 1
	if s.PerLane {
		b[flags] |= isPerLane
	}
	if withMask {
		b[flags] |= hasMask
		b = binary.LittleEndian.AppendUint64(b, s.P)
	}
	if len(s.values) > 0 {
		b[flags] |= hasValues
		b = appendList(b, s.values)
	}
	if s.Access.Mask != 0 {
		b[flags] |= hasAccess
		b = appendList(binary.LittleEndian.AppendUint64(b, s.Access.Mask), addressesOf(&s.Access, make([]uint64, 0, isa.Lanes)))
	}
	return b
}

// addressesOf appends the address of each lane that takes part in an access.
func addressesOf(a *memory.Access, list []uint64) []uint64 {
	for lane := range lanemask.Lanes(a.Mask) {
		list = append(list, a.Address(lane))
	}
	return list
}

func appendList(b []byte, items []uint64) []byte {
	if stride, even := strideOf(items); even {
		b = binary.LittleEndian.AppendUint64(append(b, byte(len(items)), 0), items[0])
		return binary.LittleEndian.AppendUint64(b, stride)
	}
	base := slices.Min(items)
	width := (bits.Len64(slices.Max(items)-base) + 7) / 8
	b = binary.LittleEndian.AppendUint64(append(b, byte(len(items)), byte(width)), base)
	for _, item := range items {
		b = binary.LittleEndian.AppendUint64(b, item-base)[:len(b)+width]
	}
	return b
}

func strideOf(items []uint64) (stride uint64, even bool) {
	if len(items) > 1 {
		stride = items[1] - items[0]
	}
	for i, item := range items {
		if item != items[0]+stride*uint64(i) {
			return 0, false
		}
	}
	return stride, true
}

// series packs numbers that mostly step evenly, as pairs of varints: a difference
// from the number before, and how many numbers in a row have it.
type series struct {
	data             []byte
	last, difference int64
	repeats          uint64
}

func (s *series) add(n int64) {
	if n-s.last != s.difference {
		s.flush()
	}
	s.last, s.difference, s.repeats = n, n-s.last, s.repeats+1
}

func (s *series) flush() {
	if s.repeats > 0 {
		s.data = binary.AppendUvarint(binary.AppendVarint(s.data, s.difference), s.repeats)
	}
	s.repeats = 0
}

// joinSeries returns the series one after another.
func joinSeries(all []series) (data []byte) {
	for i := range all {
		all[i].flush()
		data = append(data, all[i].data...)
	}
	return data
}
