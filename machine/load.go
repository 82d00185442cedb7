package machine

import (
	"fmt"
	"maps"
	"slices"
	"weak"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// sparseFrom is the number of trailing zeros from which a segment is mapped so
// that it costs only what is touched.
const sparseFrom = 1 << 20

// segmentKey names a segment of a program without keeping the program alive.
type segmentKey struct {
	program weak.Pointer[isa.Program]
	index   int
}

// loadedData knows which regions hold the data of which programs.
//
// Programs are linked at much the same addresses, so one's data often lies where
// another's does. The one that runs then takes the place, and the other's bytes
// are set aside until it runs again.
type loadedData struct {
	mapped   map[segmentKey]*storage.Region
	setAside map[segmentKey][]byte
}

// Load maps a program's data sections as regions, unless they are mapped
// already. Running the program does that too; Load lets the host reach the data
// first. The data keeps its values from one run to the next.
func (m *Machine) Load(p *isa.Program) error {
	if p == nil {
		return errNoProgram
	}
	for i, segment := range p.Segments {
		key := segmentKey{weak.Make(p), i}
		if region := m.loaded.mapped[key]; segment.Size == 0 || region != nil && !region.Freed() {
			continue
		}
		if err := m.loadSegment(key, segment); err != nil {
			return fmt.Errorf("cannot map the program's section %s: %w", segment.Name, err)
		}
	}
	return nil
}

func (m *Machine) loadSegment(key segmentKey, segment isa.Segment) error {
	if segment.Size > storage.MaxRegionSize {
		return fmt.Errorf("its %d bytes are past the limit of %d MiB", segment.Size, storage.MaxRegionSize>>20)
	}
	if err := m.makeRoom(key, segment); err != nil {
		return err
	}
	data, ranBefore := m.loaded.setAside[key]
	if !ranBefore {
		data = segment.Data
	}
	region, err := m.Memory().Alloc(memory.Mapping{
		Name: segment.Name, Size: int(segment.Size), Data: data, ReadOnly: !segment.Writable,
		Fixed: true, Addr: segment.Addr, Sparse: int(segment.Size)-len(data) >= sparseFrom,
	})
	if err != nil {
		return fmt.Errorf("%w; load the program before allocating regions, and they will keep clear of it", err)
	}
	if m.loaded.mapped == nil {
		m.loaded = loadedData{map[segmentKey]*storage.Region{}, map[segmentKey][]byte{}}
	}
	m.loaded.mapped[key] = (*storage.Region)(region)
	delete(m.loaded.setAside, key)
	return nil
}

// makeRoom sets aside the data of other programs that lies where a segment goes.
func (m *Machine) makeRoom(key segmentKey, segment isa.Segment) error {
	loaded := &m.loaded
	maps.DeleteFunc(loaded.setAside, func(other segmentKey, _ []byte) bool { return other.program.Value() == nil })
	for other, region := range loaded.mapped {
		overlaps := region.Addr() < segment.Addr+segment.Size && segment.Addr < region.End()
		if other.program == key.program || region.Freed() || !overlaps {
			continue
		}
		data := slices.Clone(region.Data())
		if err := m.state.Global.Free(region); err != nil {
			return err
		}
		loaded.setAside[other] = data
		delete(loaded.mapped, other)
	}
	return nil
}

// blameMissingData adds a hint to a fault that may come of a listing's having no
// data. A linker puts that beside the code, and a null pointer lies lower.
func (p *ProgramRun) blameMissingData(x *fault.Exception) {
	if !p.program.Compiled || len(p.program.Segments) > 0 || x.Rule != fault.UnmappedLoad && x.Rule != fault.UnmappedStore {
		return
	}
	const firstPage, dataReach = 4096, 256 << 20
	if x.Address >= firstPage && x.Address < p.program.End+dataReach && !p.m.state.Global.IsNearRegion(x.Address) {
		x.WithHint("a listing holds no data: if a constant or a variable of the program lies at %#x, run its ELF file, or map the bytes there with m.mem.alloc(data, addr=...)", x.Address)
	}
}

// copyInto returns the same knowledge about a copy of the machine's memory.
func (l loadedData) copyInto(global *storage.Global) loadedData {
	c := loadedData{maps.Clone(l.mapped), maps.Clone(l.setAside)}
	for key, region := range l.mapped {
		if region.Freed() {
			delete(c.mapped, key)
		} else {
			c.mapped[key] = global.At(region.Addr())
		}
	}
	return c
}
