// Package judgerunner runs Go's tests one by one, and tells the judge of each.
// each_file.sh says what it reads and writes.
package judgerunner

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path"
	"reflect"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"
)

const complete = 86

type fields = map[string]interface{}

var (
	events          = os.NewFile(4, "events")
	key, mode, file string
	wanted          = map[string]bool{}
)

func init() {
	instructions := os.NewFile(3, "instructions")
	text, err := io.ReadAll(instructions)
	require(err)
	instructions.Close()
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	key, mode, file = lines[0], lines[1], lines[2]
	for _, test := range lines[3:] {
		wanted[test] = true
	}
	require(os.Chdir(path.Dir(file)))
}

func require(err error) {
	if err != nil {
		panic(err)
	}
}

func send(mark, event, test string, more fields) {
	more["event"], more["file"], more["id"], more["name"] = event, file, test, test
	line, err := json.Marshal(more)
	require(err)
	fmt.Fprintf(events, "\n%s%s%s\n", key, mark, line)
}

func cpuMilliseconds() float64 {
	var used syscall.Rusage
	require(syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return float64(used.Utime.Nano()+used.Stime.Nano()) / 1e6
}

// Run stands in for m.Run, and ends the process.
func Run(m *testing.M) int {
	flag.Parse()
	// Package testing offers no other way to learn of its tests. Each is a struct of a name and a function.
	var lists, originals []reflect.Value
	for _, name := range []string{"tests", "fuzzTargets", "examples"} {
		if field := reflect.ValueOf(m).Elem().FieldByName(name); field.IsValid() {
			list := reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem()
			lists, originals = append(lists, list), append(originals, list.Slice(0, list.Len()))
			list.SetLen(0)
		}
	}
	for kind, tests := range originals {
		for index := 0; index < tests.Len(); index++ {
			name, function := tests.Index(index).Field(0).String(), tests.Index(index).Field(1)
			source, _ := runtime.FuncForPC(function.Pointer()).FileLine(function.Pointer())
			if path.Base(source) != path.Base(file) || (len(wanted) > 0 && !wanted[name]) {
				continue
			}
			if mode == "list" {
				send(" ", "found", name, fields{})
				continue
			}
			lists[kind].Set(tests.Slice(index, index+1))
			runOnly(m, name, function)
			lists[kind].SetLen(0)
		}
	}
	os.Exit(complete)
	return 0
}

// runOnly runs the one test that m has now, whose function it wraps.
func runOnly(m *testing.M, name string, function reflect.Value) {
	// The student's code could set these so that nothing is tested.
	require(flag.Set("test.run", ""))
	require(flag.Set("test.short", "false"))
	_ = flag.Set("test.skip", "") // Go has it from 1.20.

	hasReturned, isSkipped := false, func() bool { return false }
	original := reflect.ValueOf(function.Interface())
	function.Set(reflect.MakeFunc(function.Type(), func(arguments []reflect.Value) []reflect.Value {
		for _, argument := range arguments {
			isSkipped = argument.Interface().(testing.TB).Skipped
		}
		original.Call(arguments)
		hasReturned = true
		return nil
	}))

	send("+", "started", name, fields{})
	cpu, start := cpuMilliseconds(), time.Now()
	status := "failed"
	if code := m.Run(); code == 0 && hasReturned && !isSkipped() {
		status = "passed"
	} else if code == 0 {
		status = "skipped"
	}
	wall := time.Since(start).Seconds() * 1e3
	send(" ", "finished", name, fields{"status": status, "cpu_ms": cpuMilliseconds() - cpu, "wall_ms": wall})
}
