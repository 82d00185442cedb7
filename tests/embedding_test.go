package tests

import (
	"os"
	"testing"
)

// Each Go program of the page is built in a module outside the checkout, and
// must print the block that follows it.
func TestEmbeddingFromAnotherModule(t *testing.T) {
	page, err := os.ReadFile("../docs/embedding.md")
	if err != nil {
		t.Fatal(err)
	}
	sums, err := os.ReadFile("../go.sum")
	if err != nil {
		t.Fatal(err)
	}
	s, _ := goShell(t)
	// The checkout's own build has downloaded all that is needed.
	s.env = append(s.env, "GOPROXY=off", "GOFLAGS=-mod=mod", "GOWORK=off")
	s.write("go.sum", string(sums))
	s.run(s.command("go", "mod", "init", "myhost")).want(0, "", "myhost")
	s.run(s.command("go", "mod", "edit", "-require="+module+"@v0.0.0", "-replace="+module+"="+absolute(t, ".."))).want(0, "", "")

	programs, blocks := 0, fencedBlocks(string(page))
	for i, b := range blocks {
		if b.info != "go" {
			continue
		}
		programs++
		s.write("main.go", b.text)
		if got := s.run(s.command("go", "run", ".")); got.stdout != blocks[i+1].text {
			t.Errorf("embedding.md:%d printed:\n%s%s", b.line, got.stdout, got.stderr)
		}
	}
	if programs == 0 {
		t.Error("the page has no program")
	}
}
