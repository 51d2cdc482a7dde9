//go:build go1.21

package driver

// This file converts between lists and the iterators and channels that stand for them.

import "reflect"

// maxDrained bounds the items that are taken from an iterator or a channel, which may never end.
const maxDrained = 200

// yielded returns the types that t yields, if it is an iterator such as iter.Seq.
func yielded(t reflect.Type) []reflect.Type {
	if t.Kind() != reflect.Func || t.NumIn() != 1 || t.NumOut() != 0 {
		return nil
	}
	yield := t.In(0)
	if yield.Kind() != reflect.Func || yield.NumOut() != 1 || yield.Out(0) != boolType || yield.NumIn() > 2 {
		return nil
	}
	types, _ := signatureOf(yield)
	return types
}

// yieldsPairs reports whether an iterator's items have two parts, of which the second is no error.
func yieldsPairs(t reflect.Type) bool {
	types := yielded(t)
	return len(types) == 2 && types[1] != errorType
}

func canReceive(t reflect.Type) bool {
	return t.Kind() == reflect.Chan && t.ChanDir()&reflect.RecvDir != 0
}

func (d decoder) decodeIterator(items []wire, v reflect.Value) {
	steps := make([][]reflect.Value, len(items))
	for i, item := range items {
		steps[i] = d.decodeStep(item, v.Type())
	}
	v.Set(reflect.MakeFunc(v.Type(), func(args []reflect.Value) []reflect.Value {
		for _, step := range steps {
			if wantsMore := args[0].Call(step)[0]; !wantsMore.Bool() {
				break
			}
		}
		return nil
	}))
}

// decodeStep returns the arguments of yield for one item.
func (d decoder) decodeStep(item wire, iterator reflect.Type) []reflect.Value {
	parts := []wire{item, null} // a second part is then an error
	if yieldsPairs(iterator) {
		parts = item.items()
		if !isSequence(item) || len(parts) != 2 {
			panic(mismatch("%s yields pairs", iterator))
		}
	}
	var step []reflect.Value
	for i, t := range yielded(iterator) {
		step = append(step, d.decode(parts[i], t))
	}
	return step
}

// decodeChannel makes a channel that holds the items, and is closed.
func (d decoder) decodeChannel(items []wire, v reflect.Value) {
	channel := reflect.MakeChan(reflect.ChanOf(reflect.BothDir, v.Type().Elem()), len(items))
	for _, item := range items {
		channel.Send(d.decode(item, v.Type().Elem()))
	}
	channel.Close()
	d.scope.hasChannel = true
	v.Set(channel)
}

// encodeStream encodes a channel or a function, which may be an iterator.
func (e *encoder) encodeStream(v reflect.Value, depth int) wire {
	switch {
	case v.IsNil():
		return null
	case e.drains && canReceive(v.Type()):
		return e.drainChannel(v, depth+1)
	case e.drains && yielded(v.Type()) != nil:
		return e.drainIterator(v, depth+1)
	}
	return opaque(v)
}

func (e *encoder) drainChannel(v reflect.Value, depth int) wire {
	out := wire{"list"}
	for len(out) <= maxDrained {
		item, isOpen := v.Recv()
		if !isOpen {
			break
		}
		out = append(out, e.encode(item, depth))
	}
	return out
}

// drainIterator encodes each item as it comes, since the next may reuse its memory.
// An error among them becomes the call's own.
func (e *encoder) drainIterator(v reflect.Value, depth int) wire {
	out := wire{"list"}
	var err error
	hasPairs := yieldsPairs(v.Type())
	yield := reflect.MakeFunc(v.Type().In(0), func(args []reflect.Value) []reflect.Value {
		switch {
		case hasPairs:
			out = append(out, e.appendAll(wire{"list"}, depth+1, args...))
		case len(args) == 2 && !args[1].IsNil():
			err = args[1].Interface().(error)
		default:
			out = append(out, e.encode(args[0], depth))
		}
		return []reflect.Value{reflect.ValueOf(err == nil && len(out) <= maxDrained)}
	})
	v.Call([]reflect.Value{yield})
	if err != nil {
		panic(returnedError(err))
	}
	return out
}
