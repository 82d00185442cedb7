package compiled

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// The hash table programs look up keys in a table of 40 MB with linear probing.
// Their ELF files, which hold the table, are not published, so the test makes one.
const (
	// A slot has 16 bytes: a key of 8, and then a value of 4.
	tableSlots = 2_550_000
	lookups    = 6144
)

// murmur3 is the 32-bit MurmurHash3 of a key's 8 bytes, with the seed 0.
func murmur3(key uint64) uint32 {
	var h uint32
	for _, word := range []uint32{uint32(key), uint32(key >> 32)} {
		h ^= bits.RotateLeft32(word*0xcc9e2d51, 15) * 0x1b873593
		h = bits.RotateLeft32(h, 13)*5 + 0xe6546b64
	}
	h ^= 8
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

// hashTable returns a table that is half full, in which the value of the n-th
// key is n, and the keys that were put in last, which have collided most.
func hashTable() (table []byte, last []uint64) {
	const free = ^uint64(0)
	slots, random := make([]uint64, 2*tableSlots), rand.New(rand.NewPCG(9, 10))
	for slot := range tableSlots {
		slots[2*slot] = free
	}
	keys := make([]uint64, tableSlots/2)
	for n := range keys {
		keys[n] = random.Uint64() >> 1
		slot := murmur3(keys[n]) % tableSlots
		for slots[2*slot] != free {
			slot = (slot + 1) % tableSlots
		}
		slots[2*slot], slots[2*slot+1] = keys[n], uint64(n)
	}
	return memory.BytesOf(slots), keys[len(keys)-lookups:]
}

// addressPair matches the two instructions with which a listing forms an address.
var addressPair = regexp.MustCompile(`(?m)^ *([0-9a-f]+):.*\taddtpc\t(\d+),.*\n.*\taddi\tt#1, (\d+),`)

// lookupAddresses returns the first three addresses that main forms.
func lookupAddresses(t *testing.T, p *isa.Program) (results, keys, table uint64) {
	const page = 4096
	_, main, _ := strings.Cut(p.Source, "<main>:")
	var found []uint64
	for _, parts := range addressPair.FindAllStringSubmatch(main, 3) {
		at, err := strconv.ParseUint(parts[1], 16, 64)
		must(t, err)
		found = append(found, at+uint64(number(parts[2])*page+number(parts[3])))
	}
	if len(found) < 3 {
		t.Fatalf("main forms only the addresses %x", found)
	}
	return found[0], found[1], found[2]
}

// realLookup runs a program that does not print to its end. The others would
// need their lost strings and C library data, so they stop at the first rule.
func realLookup(parts []string) expectation {
	e := expectation{setup: setup{stackBytes: megabyte, ignore: []fault.Rule{fault.TileSize}}}
	if parts[0] == "simt" {
		e.ignore = []fault.Rule{fault.InputGGPRRepeated}
	}
	if parts[1] == "on" {
		e.raises, e.ignore = e.ignore[0], nil
		e.lostData = func(*testing.T, *isa.Program) []memory.Mapping {
			return []memory.Mapping{{Name: "data", Size: 48 * megabyte, Fixed: true}}
		}
		return e
	}
	var resultsAddr uint64
	e.lostData = func(t *testing.T, p *isa.Program) []memory.Mapping {
		results, keys, table := lookupAddresses(t, p)
		resultsAddr = results
		slots, wanted := hashTable()
		return []memory.Mapping{
			{Name: "table", Data: slots, Fixed: true, Addr: table, ReadOnly: true},
			{Name: "keys", Data: memory.BytesOf(wanted), Fixed: true, Addr: keys, ReadOnly: true},
			{Name: "results", Size: 4 * lookups, Fixed: true, Addr: results},
		}
	}
	e.check = func(t *testing.T, o *outcome) {
		results := o.m.Memory().At(resultsAddr).Bytes()
		for i := range lookups {
			got, want := int(binary.LittleEndian.Uint32(results[4*i:])), tableSlots/2-lookups+i
			if got != want {
				t.Fatalf("lookup %d gives %d, want %d", i, got, want)
			}
		}
	}
	return e
}
