package elffile

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/internal/wordtable"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/internal/encoding"
)

// realFiles returns the compiled programs' files that end in a suffix.
func realFiles(t testing.TB, suffix string) []string {
	root := os.Getenv("LXSH_PROGRAMS")
	if root == "" {
		t.Skip("LXSH_PROGRAMS does not name a copy of SuperNPUBench")
	}
	var paths []string
	err := filepath.WalkDir(filepath.Join(root, "output", "kernel"), func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, suffix) {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d files that end in %s: %v", len(paths), suffix, err)
	}
	return paths
}

func contentsOf(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// wordsOf returns a listing's lines with single blanks, from the one after its banner.
func wordsOf(listing string) []string {
	_, listing, _ = strings.Cut(listing, "file format ")
	var lines []string
	for line := range strings.Lines(listing) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

func sameListing(t *testing.T, name, got, want string) {
	t.Helper()
	gotLines, wantLines := wordsOf(got), wordsOf(want)
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("%s:\n got %s\nwant %s", filepath.Base(name), gotLines[i], wantLines[i])
			return
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Errorf("%s: got %d lines, want %d", filepath.Base(name), len(gotLines), len(wantLines))
	}
}

func TestRealFilesGiveTheirListings(t *testing.T) {
	for _, path := range realFiles(t, ".elf") {
		data := contentsOf(t, path)
		got, err := Disassemble(path, data)
		if err != nil {
			t.Fatal(err)
		}
		sameListing(t, path, got, string(contentsOf(t, path+".diss")))
		p, err := Read(path, data)
		if err != nil {
			t.Fatal(err)
		}
		if n := undecodable(p); n > 0 {
			t.Errorf("%s: %d words would raise bad-encoding", path, n)
		}
	}
}

var encodingColumn = regexp.MustCompile(`(?m)^( *[0-9a-f]+:)[0-9a-f ]+\t`)

// Some listings have no ELF file beside them, so the code that is written is
// compared with the listing's own words, and with the file where there is one.
func TestBlankedListingsGiveTheirCode(t *testing.T) {
	for _, path := range realFiles(t, ".elf.diss") {
		listing := string(contentsOf(t, path))
		p, err := asm.Assemble(path, encodingColumn.ReplaceAllString(listing, "$1\t"))
		if err != nil {
			t.Fatal(err)
		}
		data := written(t, p)
		got, err := Disassemble(path, data)
		if err != nil {
			t.Fatal(err)
		}
		sameListing(t, path, got, listing)
		if original, err := os.ReadFile(strings.TrimSuffix(path, ".diss")); err == nil && !bytes.Equal(codeOf(t, data), codeOf(t, original)) {
			t.Errorf("%s: the code differs from the file's", path)
		}
	}
}

func TestConfirmedEncodingsAreThoseOfRealWords(t *testing.T) {
	seen := map[*wordtable.Encoding]bool{}
	for _, path := range realFiles(t, ".elf.diss") {
		p, err := asm.Assemble(path, string(contentsOf(t, path)))
		if err != nil {
			t.Fatal(err)
		}
		words, refusal := encoding.Encode(p)
		if refusal != nil {
			t.Fatalf("%s: %+v", path, refusal)
		}
		for _, w := range words {
			_, e := encoding.Decode(w, nil)
			seen[e] = true
		}
	}
	wrong := slices.DeleteFunc(wordtable.All(), func(e *wordtable.Encoding) bool { return e.Confirmed == seen[e] })
	for _, e := range wrong {
		t.Errorf("%s: marked as confirmed is %t, and found in a program is %t", e.Name, e.Confirmed, seen[e])
	}
}

func BenchmarkReadRealFiles(b *testing.B) {
	for _, path := range realFiles(b, ".elf") {
		data := contentsOf(b, path)
		if len(data) < 60_000 {
			continue
		}
		b.Run(filepath.Base(path)[:8], func(b *testing.B) {
			for b.Loop() {
				if _, err := Read(path, data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
