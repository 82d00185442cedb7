package access

import (
	"slices"

	"example.com/lxsh/internal/storage"
)

// footprint lists bytes of one area that the running group has touched. Adding
// to it is far quicker than marking a bitmap, and asking it far slower, so it
// suits questions that few groups ever raise.
type footprint struct {
	// stamp is that of the group which the lists speak of.
	stamp   uint64
	stripes []stripe
	offsets []uint32
}

// stripe is count pieces of size bytes. The first is at off and the others
// follow a stride apart, unless the stride is listed: then their offsets are
// those of the footprint, from index off on. Every area is smaller than 2 GiB.
type stripe struct{ off, size, stride, count int32 }

const listed = -1

// refresh empties the lists if they speak of an earlier group.
func (f *footprint) refresh(c clock) {
	if f.stamp != c.group {
		f.stamp, f.stripes, f.offsets = c.group, f.stripes[:0], f.offsets[:0]
	}
}

func (f *footprint) addStripe(c clock, off, size, stride, count int) {
	f.refresh(c)
	f.stripes = append(f.stripes, stripe{int32(off), int32(size), int32(stride), int32(count)})
}

func (f *footprint) addLanes(c clock, offsets []uint32, size int) {
	f.refresh(c)
	f.addStripe(c, len(f.offsets), size, listed, len(offsets))
	f.offsets = append(f.offsets, offsets...)
}

// eachLine calls visit for the bytes of each piece, a line at a time.
func (f *footprint) eachLine(c clock, visit func(lineBytes)) {
	f.refresh(c)
	for _, s := range f.stripes {
		for i := range s.count {
			off := int(s.off + i*s.stride)
			if s.stride == listed {
				off = int(f.offsets[s.off+i])
			}
			for end := off + int(s.size); off < end; {
				bytes, next := storage.LineBits(off, end)
				visit(lineBytes{off, bytes})
				off = next
			}
		}
	}
}

func (f *footprint) clone() footprint {
	return footprint{f.stamp, slices.Clone(f.stripes), slices.Clone(f.offsets)}
}

// loadLog knows which bytes of one area the running group has loaded. Loads go
// into a footprint, which is moved into a bitmap when a question comes or when
// it has grown long, so the log stays small however long the group runs.
type loadLog struct {
	recent footprint
	older  pages[[linesPerPage]uint64]
	// olderStamp is that of the group which older speaks of.
	olderStamp uint64
}

// maxRecentLoads is the length at which a log's footprint is moved.
const maxRecentLoads = 1 << 16

func (l *loadLog) addRange(c clock, off, n int) {
	l.recent.addStripe(c, off, n, 0, 1)
	if len(l.recent.stripes) > maxRecentLoads {
		l.settle(c)
	}
}

func (l *loadLog) addLanes(c clock, offsets []uint32, size int) {
	l.recent.addLanes(c, offsets, size)
	if len(l.recent.offsets) > maxRecentLoads {
		l.settle(c)
	}
}

// settle moves the footprint into the bitmap.
func (l *loadLog) settle(c clock) {
	if l.olderStamp != c.group {
		l.older, l.olderStamp = nil, c.group
	}
	l.recent.eachLine(c, func(load lineBytes) {
		page := l.older.get(load.off)
		if page == nil {
			page = new([linesPerPage]uint64)
			l.older.put(load.off, page)
		}
		page[load.off%pageSize/lineSize] |= load.bytes
	})
	l.recent.stripes, l.recent.offsets = l.recent.stripes[:0], l.recent.offsets[:0]
}

// hasAny reports whether the running group has loaded any of n bytes from off.
func (l *loadLog) hasAny(c clock, off, n int) bool {
	if l.recent.stamp != c.group {
		return false
	}
	l.settle(c)
	for end := off + n; off < end; {
		bytes, next := storage.LineBits(off, end)
		if page := l.older.get(off); page != nil && page[off%pageSize/lineSize]&bytes != 0 {
			return true
		}
		off = next
	}
	return false
}

func (l *loadLog) clone() loadLog {
	older, _ := l.older.clone(nil)
	return loadLog{l.recent.clone(), older, l.olderStamp}
}
