package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/option"
)

// inspectLibrary visits the syntax of all the module's code but its tests and this command.
func inspectLibrary(t *testing.T, visit func(at token.Position, node ast.Node)) {
	files := token.NewFileSet()
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == ".tools") {
			return filepath.SkipDir
		}
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || filepath.Base(filepath.Dir(path)) == "pipeline" {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		for node := range ast.Preorder(file) {
			visit(files.Position(node.Pos()), node)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func spellsAFlag(cmd *cobra.Command, name option.Name) bool {
	return cmd.Flag(strings.TrimPrefix(flagOf(cmd)(name), "--")) != nil ||
		slices.ContainsFunc(cmd.Commands(), func(sub *cobra.Command) bool { return spellsAFlag(sub, name) })
}

// An option is named by an option.Name, or by the argument of a Speller.
func TestEveryOptionThatIsNamedHasAFlag(t *testing.T) {
	root := new(app).rootCommand()
	naming, goName := regexp.MustCompile(`^(option\.(Name|Within)|(\w+\.)?[sS]pell)$`), regexp.MustCompile(`^"[A-Z]\w*"$`)
	named := 0
	check := func(at token.Position, kind ast.Expr, values []ast.Expr) {
		for _, value := range values {
			text, ok := value.(*ast.BasicLit)
			if !ok || kind == nil || !naming.MatchString(types.ExprString(kind)) {
				continue
			}
			if named++; !goName.MatchString(text.Value) || !spellsAFlag(root, option.Name(strings.Trim(text.Value, `"`))) {
				t.Errorf("%s: no command has a flag for the option %s; see otherFlags", at, text.Value)
			}
		}
	}
	inspectLibrary(t, func(at token.Position, node ast.Node) {
		switch node := node.(type) {
		case *ast.CallExpr:
			check(at, node.Fun, node.Args[:min(len(node.Args), 1)])
		case *ast.ValueSpec:
			check(at, node.Type, node.Values)
		}
	})
	if named < 20 {
		t.Errorf("found only %d options, so the search is broken", named)
	}
}

func TestReadingOptionsAreFlagsOfRun(t *testing.T) {
	run := new(app).runCommand()
	for field := range reflect.TypeFor[settings.Layout]().Fields() {
		stored, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if got := flagOf(run)(option.Name(field.Name)); got != "--"+stored || run.Flag(stored) == nil {
			t.Errorf("%s is worded %s and stored as %q", field.Name, got, stored)
		}
	}
}
