// Package pictures finds what was shown as each concept, in a folder or in the
// recording's own file, and makes small copies.
package pictures

import (
	"fmt"
	"image"
	"image/color"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/disintegration/imaging"
	_ "golang.org/x/image/webp" // imaging brings the other decoders

	"neurovenn/ingest/nwb"
	"neurovenn/internal/label"
)

const (
	side      = 144 // of a copy, at most, in pixels
	maxPixels = 120_000_000
)

func isPicture(name string) bool {
	return slices.Contains([]string{".jpg", ".jpeg", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp"}, strings.ToLower(path.Ext(name)))
}

// key is what a concept's name and a picture's must share.
func key(name string) string {
	if isPicture(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return label.Loose(label.Clean(name))
}

// Folder is the pictures below a folder. The zero Folder has none.
type Folder struct {
	byPath, byName map[string][]*file
}

type file struct {
	path string
	load func() (image.Image, error)
}

// OpenFolder lists the pictures below dir.
func OpenFolder(dir string) (Folder, error) {
	f := Folder{map[string][]*file{}, map[string][]*file{}}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return f, err
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isPicture(name) && entry.Name()[0] != '.' {
			p := &file{path: filepath.Join(dir, name)}
			p.load = sync.OnceValues(p.read)
			f.byPath[key(name)], f.byName[key(entry.Name())] = append(f.byPath[key(name)], p), append(f.byName[key(entry.Name())], p)
		}
		return err
	})
	if err != nil {
		return f, fmt.Errorf("%s: %w", dir, err)
	}
	if len(f.byPath) == 0 {
		return f, fmt.Errorf("%s holds no JPEG, PNG, GIF, BMP, TIFF or WebP picture", dir)
	}
	return f, nil
}

// Find returns the picture of a concept, or nil: the one in the folder of the recording or
// in a folder above that, or else the one whose path ends in the concept's. Any other of
// that name may be another patient's. Goroutines may call it at once.
func (f Folder) Find(recording, concept string) (image.Image, error) {
	name := key(concept)
	var places [][]*file
	for own := recording; own != path.Dir(own); own = path.Dir(own) {
		places = append(places, f.byPath[key(own+"/"+concept)], f.byPath[key(own+"/"+label.Base(concept))])
	}
	namesakes := f.byName[path.Base(name)]
	places = append(places, f.byPath[name], slices.DeleteFunc(slices.Clone(namesakes), func(p *file) bool {
		return !strings.Contains(name, "/") || !strings.HasSuffix(key(p.path), path.Join("/", name))
	}))
	for _, files := range places {
		if len(files) > 1 {
			return nil, fmt.Errorf("%s and %s could each be the picture of %q", files[0].path, files[1].path, concept)
		}
		if len(files) == 1 {
			return files[0].load()
		}
	}
	if namesakes != nil && !label.IsNumber(path.Base(name)) {
		return nil, fmt.Errorf("%s may be another patient's %q: move it to the top, or into the recording's folder",
			namesakes[0].path, concept)
	}
	return nil, nil
}

func (f *file) read() (_ image.Image, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", f.path, err)
		}
	}()
	in, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer in.Close() //nolint:errcheck // it was only read
	// The section leaves the file at its start.
	size, _, err := image.DecodeConfig(io.NewSectionReader(in, 0, math.MaxInt64))
	if err != nil {
		return nil, err
	}
	if size.Width*size.Height > maxPixels {
		return nil, fmt.Errorf("it has over %d million pixels", maxPixels/1_000_000)
	}
	picture, err := imaging.Decode(in, imaging.AutoOrientation(true))
	if err != nil {
		return nil, err
	}
	return shrink(picture), nil
}

// InFile returns the pictures that an NWB file holds of some concepts.
func InFile(path string, concepts []string) (map[string]image.Image, error) {
	byKey, found := map[string]string{}, map[string]image.Image{}
	for _, concept := range concepts {
		byKey[key(concept)] = concept
		if at := strings.LastIndex(concept, "#"); at > 0 { // told from its namesakes by a digest
			byKey[key(concept[:at])] = concept
		}
	}
	if !nwb.Is(path) {
		return found, nil
	}
	return found, nwb.Pictures(path, func(name string) bool { return byKey[key(name)] != "" },
		func(name string, picture image.Image) { found[byKey[key(name)]] = shrink(picture) })
}

// shrink also puts white behind what is transparent.
func shrink(picture image.Image) image.Image {
	small := imaging.Fit(picture, side, side, imaging.Box)
	return imaging.Overlay(imaging.New(small.Rect.Dx(), small.Rect.Dy(), color.White), small, image.Point{}, 1)
}
