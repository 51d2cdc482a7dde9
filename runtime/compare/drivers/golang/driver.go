//go:build go1.21

// Package driver is built into the Go side of a comparison, where it calls
// functions as descriptor 3 asks. Its build line lets it use generics in a
// module whose go.mod is older.
package driver

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
)

type object = map[string]any

// A Callable is something of the package's that can be called.
type Callable struct {
	Role, Class, Name string
	Params            []string
	Public            bool
	Problem           string
	TypeArguments     string
	Func              any // for a method, a method expression
}

var (
	replies   = os.NewFile(4, "replies")
	callables []Callable
	instance  reflect.Value // a pointer, made by the last constructor
)

func reply(message object) {
	line, _ := json.Marshal(message) // it holds nothing that cannot be
	_, _ = replies.Write(append(line, '\n'))
}

// Serve answers requests and never returns. Constants are the package's, by name.
func Serve(all []Callable, constants map[string]any) {
	debug.SetMaxStack(128 << 20) // endless recursion should end soon
	learnEnums(constants)
	callables = withFields(all)
	reply(object{"api": object{"callables": describe()}})
	reply(object{"bug": answerRequests().Error()})
	os.Exit(0)
}

// answerRequests returns why it cannot go on. A panic of the code under test is an outcome, and not such a reason.
func answerRequests() (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	requests := bufio.NewScanner(os.NewFile(3, "requests"))
	requests.Buffer(nil, 64<<20)
	for requests.Scan() {
		var request []any
		if err := json.Unmarshal(requests.Bytes(), &request); err != nil {
			return err
		}
		instance = reflect.Value{}
		outcomes := []object{}
		for _, item := range request[1:] {
			c := item.([]any)
			id, _ := strconv.Atoi(c[0].(string))
			startMeter(request[0] == "quick")
			outcomes = append(outcomes, call(callables[id], c[2:], request[0] == "render"))
			if callables[id].Role == "constructor" && !instance.IsValid() {
				break
			}
		}
		reply(object{"outcomes": outcomes})
	}
	if err := requests.Err(); err != nil {
		return err
	}
	return io.EOF
}

// arguments decodes wires for fn, after any receiver.
func arguments(fn reflect.Type, first int, wires []any) (args []reflect.Value) {
	for i, wire := range wires {
		args = append(args, decode(wire.([]any), fn.In(first+i)))
	}
	return args
}

func invoke(fn reflect.Value, args []reflect.Value) []reflect.Value {
	if fn.Type().IsVariadic() {
		return fn.CallSlice(args)
	}
	return fn.Call(args)
}

func call(c Callable, wires []any, render bool) (outcome object) {
	outcome = object{}
	invoked := false
	defer func() {
		switch p := recover().(type) {
		case nil:
		case unfit:
			outcome["unfit"] = string(p)
		case overBudget:
			outcome["overBudget"] = true
		default:
			if !invoked {
				panic(p) // only our own code has run
			}
			_, isAccident := p.(runtime.Error)
			outcome["error"], outcome["accident"], outcome["panics"] = fmt.Sprint("panic: ", p), isAccident, true
		}
	}()
	fn := reflect.ValueOf(c.Func)
	var receiver []reflect.Value
	if c.Role == "method" || c.Role == "field" {
		if !instance.IsValid() {
			instance = reflect.New(fn.Type().In(0).Elem())
		} else if instance.Type() != fn.Type().In(0) {
			panic(unfit("it is a method of another type"))
		}
		receiver = []reflect.Value{instance}
	}
	args := arguments(fn.Type(), len(receiver), wires)
	before := encodeAll(args)
	if render {
		outcome["literals"] = literals(args, fn.Type().IsVariadic())
	}
	invoked = true
	results := invoke(fn, append(receiver, args...))
	if render {
		outcome["results"] = resultLiterals(results, c.Role == "constructor")
	}
	if n := len(results) - 1; n >= 0 && results[n].Type() == errorType {
		if err, _ := results[n].Interface().(error); err != nil {
			outcome["error"] = "error: " + err.Error()
			return outcome
		}
		results = results[:n]
	}
	if c.Role == "constructor" {
		instance, results = pointerTo(results[0]), nil
	}
	switch {
	case len(results) == 0, len(receiver) > 0 && results[0].Kind() == reflect.Pointer && results[0].Equal(instance):
		outcome["value"], outcome["void"] = wire{"null"}, true
	case len(results) == 1:
		outcome["value"] = encode(results[0], true, 0)
	default:
		all := wire{"tuple"}
		for _, result := range results {
			all = append(all, encode(result, true, 0))
		}
		outcome["value"], outcome["multiple"] = all, true
	}
	if after := encodeAll(args); !reflect.DeepEqual(before, after) {
		for i := range after {
			if reflect.DeepEqual(before[i], after[i]) {
				after[i] = wire{"absent"}
			}
		}
		outcome["args"] = after
	}
	return outcome
}

func pointerTo(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.Kind() == reflect.Pointer {
		return v
	}
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p
}

func fold(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
}
