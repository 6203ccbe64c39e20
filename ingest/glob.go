package ingest

import (
	"fmt"
	"path"
	"strings"
)

// glob is a pattern for HDF5 paths, one part for each level, in the syntax of path.Match.
type glob []string

func parseGlob(pattern string) (glob, error) {
	g := glob(strings.FieldsFunc(pattern, func(r rune) bool { return r == '/' }))
	for _, part := range g {
		if _, err := path.Match(part, ""); err != nil {
			return nil, fmt.Errorf(`--spikes %q: not a valid pattern; put \ before a [ that is part of a name`, pattern)
		}
	}
	return g, nil
}

func isWild(part string) bool { return strings.ContainsAny(part, `*?[\`) }

// folder returns the deepest group that holds all matches, with a final slash.
func (g glob) folder() string {
	folder := "/"
	for i := 0; i < len(g)-1 && !isWild(g[i]); i++ {
		folder += g[i] + "/"
	}
	return folder
}

// matches returns the nodes that match, in ascending order of name.
func (g glob) matches(top *node) ([]*node, error) {
	level := []*node{top}
	for _, part := range g {
		var next []*node
		for _, parent := range level {
			names, err := parent.members()
			if err != nil {
				return nil, err
			}
			for _, name := range names {
				if ok, _ := path.Match(part, name); !ok && name != part {
					continue
				}
				n, err := parent.need(name)
				if err != nil {
					return nil, err
				}
				if next = append(next, n); len(next) > MaxUnits {
					return nil, fmt.Errorf("--spikes matches more than the limit of %d datasets", MaxUnits)
				}
			}
		}
		level = next
	}
	return level, nil
}
