package tests

import (
	"archive/zip"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/lxsh/scripts"
)

const module, release = "example.com/lxsh", "v0.9.1"

func TestInstallFromAClone(t *testing.T) {
	s, bin := goShell(t)
	s.run(s.command("go", "install", "-C", absolute(t, ".."), "./cmd/lxsh")).want(0, "", "")
	checkInstalled(t, executable(bin))
}

// The dependencies come from the download cache, which is laid out as a proxy,
// so nothing needs the network.
func TestInstallFromAProxy(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles lxsh and its dependencies afresh")
	}
	s, bin := goShell(t)
	downloads := filepath.Join(strings.TrimSpace(s.run(s.command("go", "env", "GOMODCACHE")).stdout), "cache", "download")
	versions := filepath.Join(module, "@v")
	goMod, err := os.ReadFile("../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	s.write(filepath.Join(versions, "list"), release+"\n")
	s.write(filepath.Join(versions, release+".info"), `{"Version": "`+release+`"}`)
	s.write(filepath.Join(versions, release+".mod"), string(goMod))
	s.write(filepath.Join(versions, release+".zip"), moduleZip(t))

	// With -trimpath the build cache serves again, though the folders are new.
	s.env = append(s.env, "GOPROXY="+fileURL(s.dir)+","+fileURL(downloads), "GOMODCACHE="+t.TempDir(),
		"GOFLAGS=-modcacherw -trimpath", "GOSUMDB=off", "GONOPROXY=none")
	s.run(s.command("go", "install", module+"/cmd/lxsh@"+release)).want(0, "", "downloading "+module)
	checkInstalled(t, executable(bin))
	if got := s.run(s.command(executable(bin), "version")).stdout; !strings.HasPrefix(got, "lxsh "+release+" ") {
		t.Errorf("the version is %q, want %s", got, release)
	}
}

// goShell keeps the user's home, where the go command has its caches.
func goShell(t *testing.T) (s *shell, bin string) {
	bin = t.TempDir()
	return &shell{t: t, dir: t.TempDir(), env: []string{"GOBIN=" + bin}}, bin
}

func checkInstalled(t *testing.T, lxsh string) {
	s := newShell(t, nil)
	want := s.lxsh("run", absolute(t, "../scripts/demo.star")).stdout
	firstLine, _, _ := strings.Cut(want, "\n")
	s.run(s.command(lxsh, "demo")).want(0, firstLine+"\n...", "")
	for _, name := range scripts.Modules() {
		s.run(s.command(lxsh, "run", name)).want(0, "", "")
	}
}

func fileURL(dir string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}).String()
}

// moduleZip packs the checkout as a module proxy would serve it.
func moduleZip(t *testing.T) string {
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	checkout := os.DirFS("..")
	err := fs.WalkDir(checkout, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		if _, err := fs.Stat(checkout, path+"/go.mod"); err == nil || entry.IsDir() && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() || path == executable("") {
			return nil
		}
		data, err := fs.ReadFile(checkout, path)
		if err != nil {
			return err
		}
		f, err := w.Create(module + "@" + release + "/" + path)
		if err == nil {
			_, err = f.Write(data)
		}
		return err
	})
	if err == nil {
		err = w.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}
