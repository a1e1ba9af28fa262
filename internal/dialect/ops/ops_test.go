package ops

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// literals calls visit for each string in the files, but for the names of attributes.
func literals(t *testing.T, pattern string, visit func(text string, at token.Position)) {
	files, _ := filepath.Glob(pattern)
	if len(files) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	set := token.NewFileSet()
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(set, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.CallExpr:
				method, isMethod := node.Fun.(*ast.SelectorExpr)
				return !isMethod || method.Sel.Name != "Has" && !strings.HasSuffix(method.Sel.Name, "Attr")
			case *ast.BasicLit:
				if text, err := strconv.Unquote(node.Value); err == nil {
					visit(text, set.Position(node.Pos()))
				}
			}
			return true
		})
	}
}

func TestNamesHaveRows(t *testing.T) {
	literals(t, "../*/names.go", func(name string, at token.Position) {
		if _, listed := Lookup(name); !listed {
			t.Errorf("%s: %s has no row", at, name)
		}
	})
}

func TestPassesUseNames(t *testing.T) {
	for _, pattern := range []string{"../../pass/*/*.go", "../../pass/*/*/*.go", "../../analysis/*.go", "../../analysis/*/*.go"} {
		literals(t, pattern, func(text string, at token.Position) {
			if _, listed := operationRows[text]; listed && !strings.HasPrefix(text, "accord.") {
				t.Errorf("%s: name %s through its dialect's package", at, text)
			}
		})
	}
}
