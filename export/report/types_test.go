package report

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write page/data.d.ts")

// The script is type-checked against the very types that are written into the page.
func TestManualIsCurrent(t *testing.T) {
	const path = "page/data.d.ts"
	declared := declarations{}
	declared.name(reflect.TypeFor[data]())
	declared.name(reflect.TypeFor[picture]())
	want := "// Generated from the Go types by \"make docs\".\n\ntype Maybe = number | null;\ntype Estimate = [Maybe, Maybe, Maybe];\n"
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		want += fmt.Sprintf("interface %s %s\n", name, declared[name])
	}
	if *update {
		check(t, os.WriteFile(path, []byte(want), 0o666))
	}
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s is out of date (%v): run make docs", path, err)
	}
}

// declarations holds TypeScript's interfaces by name.
type declarations map[string]string

func (d declarations) name(t reflect.Type) string {
	title := strings.ToUpper(t.Name()[:min(len(t.Name()), 1)]) + t.Name()[min(len(t.Name()), 1):]
	switch kind := t.Kind(); {
	case title == "Maybe" || title == "Estimate":
		return title
	case title == "Rough":
		return "Maybe"
	case strings.HasPrefix(title, "Row["):
		return d.row(t.Field(1).Type)
	case kind == reflect.Pointer:
		return d.name(t.Elem())
	case kind == reflect.Slice || kind == reflect.Array:
		return d.name(t.Elem()) + "[]"
	case kind == reflect.Bool:
		return "boolean"
	case kind == reflect.String:
		return "string"
	case kind != reflect.Struct:
		return "number"
	}
	var fields []string
	for _, field := range reflect.VisibleFields(t) {
		if tag := field.Tag.Get("json"); tag != "" && tag != "-" {
			fields = append(fields, strings.Replace(tag, ",omitempty", "?", 1)+": "+d.name(field.Type))
		}
	}
	body := "{ " + strings.Join(fields, "; ") + " }"
	if strings.Contains(title, "[") { // generic
		return body
	}
	d[title] = body
	return title
}

// row declares a table's row by its columns.
func (d declarations) row(t reflect.Type) string {
	var fields []string
	for field := range t.Fields() {
		name, nullable := strings.CutSuffix(field.Tag.Get("col"), ",null")
		fields = append(fields, name+": "+d.name(field.Type)+when(nullable, " | null"))
	}
	d[t.Name()] = "{ " + strings.Join(fields, "; ") + " }"
	return t.Name()
}
