package report

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"html/template"
	"io"
	"io/fs"
	"strings"
	"sync"
)

// page is all the data that the page's script is given.
type page struct {
	Title string `json:"title"`
	// Whole says that the page is of a script or a program, and not of one block.
	Whole bool `json:"whole"`
	// Failure is what ended that script or program, as the terminal showed it.
	Failure string `json:"failure,omitempty"`

	// Blocks lists some of the BlockCount blocks, and Kinds counts them all.
	Blocks     []*blockView   `json:"blocks"`
	BlockCount int            `json:"blockCount"`
	Kinds      map[string]int `json:"kinds,omitempty"`
	// Open is the number of the block that is shown first.
	Open int `json:"open"`

	// ByteTypes spells all 256 values of each one-byte type that is no plain
	// integer, so that the script need not know those formats.
	ByteTypes map[string][]string `json:"byteTypes"`

	// Blobs holds the large parts, deflated. The script unpacks only those of
	// the block that it shows.
	Blobs [][]byte `json:"blobs"`

	// blobIDs finds a blob by its content, which many blocks may share.
	blobIDs map[[sha256.Size]byte]blobID
	// size is the total of the blobs' lengths.
	size       int
	compressor *flate.Writer
	source     sourceLines
}

// blobID is a place in a page's Blobs. Blob 0 is empty, and stands for none.
type blobID int

func newPage() *page {
	p := &page{Blocks: []*blockView{}, ByteTypes: map[string][]string{}, blobIDs: map[[sha256.Size]byte]blobID{}}
	p.compressor, _ = flate.NewWriter(nil, flate.DefaultCompression) // Only a bad level fails.
	p.add(p.deflate(nil))
	return p
}

// blob is data that has been deflated, and may yet be left out of the page.
type blob struct {
	sum [sha256.Size]byte
	// deflated is nil if the page has the same data already.
	deflated []byte
}

// cost returns the bytes that the blob would add to the page.
func (b blob) cost() int { return len(b.deflated) }

func (p *page) deflate(data []byte) blob {
	b := blob{sum: sha256.Sum256(data)}
	if _, known := p.blobIDs[b.sum]; known {
		return b
	}
	var out bytes.Buffer
	p.compressor.Reset(&out)
	_, _ = p.compressor.Write(data) // A buffer takes any write.
	_ = p.compressor.Close()
	b.deflated = out.Bytes()
	return b
}

func (p *page) add(b blob) blobID {
	if _, known := p.blobIDs[b.sum]; !known {
		p.blobIDs[b.sum] = blobID(len(p.Blobs))
		p.Blobs = append(p.Blobs, b.deflated)
		p.size += b.cost()
	}
	return p.blobIDs[b.sum]
}

func (p *page) addJSON(view any) blobID {
	text, _ := json.Marshal(view) // The views hold nothing that JSON lacks.
	return p.add(p.deflate(text))
}

//go:embed assets
var assets embed.FS

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(assets, "assets/page.html"))
})

// joinAssets returns the files whose names match a pattern, one after another.
func joinAssets(pattern string) string {
	names, _ := fs.Glob(assets, "assets/"+pattern) // Only a bad pattern fails.
	var all strings.Builder
	for _, name := range names {
		text, _ := assets.ReadFile(name) // Glob has just found it.
		all.Write(text)
		all.WriteString("\n")
	}
	return all.String()
}

// write leaves the escaping of users' text to the template, which encodes the
// data as JSON. The script puts text into the document only as text nodes.
func (p *page) write(w io.Writer) error {
	if w == nil {
		return errors.New("there is nowhere to write the page")
	}
	return pageTemplate().Execute(w, struct {
		Data   *page
		Style  template.CSS
		Script template.JS
	}{p, template.CSS(joinAssets("*.css")), template.JS(joinAssets("*.js"))})
}
