package devlink

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"accord/internal/toolchain"
)

const (
	imageFile    = "image.o"
	unifiedImage = 16 // an accord_image_flag
)

// image is an accord_image (runtime/include/accord_image.h).
type image struct {
	devices Devices
	unified bool
	ptx     string
	symbols []*symbol // of the check device's code
}

// addTo defines the image in a module, with the constructor that tells the runtime of it.
func (im image) addTo(m *module) {
	plugin := func(chosen bool, name string) string {
		if !chosen {
			return "null"
		}
		return "@" + m.add("@accord_"+name+"_plugin = external global i8").name
	}
	ptx := "null"
	if im.ptx != "" {
		ptx = "@accord.ptx"
		m.addString(ptx[1:], im.ptx)
	}
	flags := imageFlags(im.ptx)
	if im.unified {
		flags |= unifiedImage
	}
	var rows []string
	for i, s := range im.symbols {
		name, bytes := fmt.Sprint("accord.name.", i), "0"
		m.addString(name, s.name)
		if !s.function {
			bytes = "ptrtoint (ptr getelementptr (" + s.valueType() + ", ptr null, i64 1) to i64)"
		}
		rows = append(rows, fmt.Sprintf("{ ptr, ptr, i64 } { ptr @%s, ptr @%s, i64 %s }", name, s.name, bytes))
	}
	m.add(fmt.Sprintf("@accord.symbols = internal constant [%d x { ptr, ptr, i64 }] [%s]", len(rows), strings.Join(rows, ", ")))
	m.add(fmt.Sprintf("@accord.image = internal constant { i64, i64, ptr, ptr, ptr, ptr, ptr, i64 } "+
		"{ i64 2, i64 %d, ptr %s, ptr %s, ptr %s, ptr %s, ptr @accord.symbols, i64 %d }",
		flags, plugin(im.devices.GPU, "cuda"), plugin(im.devices.Check, "check"),
		plugin(im.devices.Multicore, "multicore"), ptx, len(rows)))

	// Priority 101 is the first that programs may use: the image is known before any of their constructors runs.
	m.add("declare void @accord_register_image(ptr)")
	m.add("declare void @accord.ctors()").define("  call void @accord_register_image(ptr @accord.image)", "  ret void")
	m.add("@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] " +
		"[{ i32, ptr, ptr } { i32 101, ptr @accord.ctors, ptr null }]")
}

// alone is the IR of a module that holds nothing but the image.
func (im image) alone() string {
	m := parseModule("")
	im.addTo(m)
	return m.String()
}

// imageObject compiles the image alone into a folder.
func (l *linker) imageObject(ctx context.Context, im image, dir string) (string, error) {
	output := filepath.Join(dir, imageFile)
	cmd := l.tc.Command(ctx, "llc", "-O0", "-filetype=obj", "-relocation-model=pic", "-o", output)
	cmd.Stdin = strings.NewReader(im.alone())
	_, err := toolchain.Wait(ctx, cmd)
	return output, err
}
