// Prints each public name of the packages in the given folders, with its file and line, as go/doc finds them.
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
)

var positions = token.NewFileSet()

func show(owner string, names ...*ast.Ident) {
	for _, name := range names {
		if name.IsExported() {
			at := positions.Position(name.Pos())
			fmt.Printf("%s%s\t%s\t%d\n", owner, name.Name, at.Filename, at.Line)
		}
	}
}

func showAll(owner string, functions []*doc.Func, values ...*doc.Value) {
	for _, function := range functions {
		show(owner, function.Decl.Name)
	}
	for _, value := range values {
		for _, spec := range value.Decl.Specs {
			show(owner, spec.(*ast.ValueSpec).Names...)
		}
	}
}

func showType(t *doc.Type) {
	spec := t.Decl.Specs[0].(*ast.TypeSpec)
	show("", spec.Name)
	showAll("", t.Funcs, append(t.Consts, t.Vars...)...)
	showAll(t.Name+".", t.Methods)
	var members []*ast.Field
	switch written := spec.Type.(type) {
	case *ast.StructType:
		members = written.Fields.List
	case *ast.InterfaceType:
		members = written.Methods.List
	}
	for _, member := range members {
		show(t.Name+".", member.Names...)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	for _, folder := range os.Args[1:] {
		built := must(build.ImportDir(folder, 0))
		var files []*ast.File
		for _, name := range append(built.GoFiles, built.CgoFiles...) {
			files = append(files, must(parser.ParseFile(positions, filepath.Join(folder, name), nil, 0)))
		}
		found := must(doc.NewFromFiles(positions, files, folder, doc.AllMethods))
		showAll("", found.Funcs, append(found.Consts, found.Vars...)...)
		for _, t := range found.Types {
			showType(t)
		}
	}
}
