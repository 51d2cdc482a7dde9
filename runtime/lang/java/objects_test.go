package java

import (
	"slices"
	"strconv"
	"testing"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
)

// A library is a running side of testdata/objects.txtar.
type library struct {
	*testing.T
	protocol.Executor
}

func startLibrary(t *testing.T, file string) library {
	w := langtest.Workspace(t, readFixtures(t, "testdata/objects.txtar"))
	executor, err := startDriver(t.Context(), w, lang.Side{File: file, IsMeasured: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(executor.Close)
	return library{T: t, Executor: executor}
}

func (l library) named(name string) []*protocol.Callable {
	return l.API().Filter(func(c *protocol.Callable) bool {
		return c.Role != protocol.Field && (c.Class+"."+c.Name == name || c.String() == name)
	})
}

func (l library) only(name string) *protocol.Callable {
	l.Helper()
	found := l.named(name)
	if len(found) != 1 {
		l.Fatalf("%s is listed %d times", name, len(found))
	}
	return found[0]
}

func (l library) made(name string, args ...value.Value) value.Value {
	c := l.only(name)
	v := value.Value{Kind: value.Call, Text: strconv.Itoa(c.ID)}
	for i, arg := range args {
		v = v.WithField(c.Params[i].Name, arg)
	}
	return v
}

func (l library) observe(name string, args ...value.Value) protocol.Observation {
	call := protocol.Call{Callable: l.only(name), Args: args}
	o := runInputs(l.T, l.Executor, protocol.Input{Calls: []protocol.Call{call}})[0]
	if o.Fault != nil {
		l.Fatalf("%s: %s", name, o.Fault.Message)
	}
	return o
}

// expect checks a call's value, or the kind of its error.
func (l library) expect(want, name string, args ...value.Value) {
	l.Helper()
	outcome := l.observe(name, args...).Outcomes[0]
	got := outcome.Value.String()
	switch {
	case outcome.Error != nil:
		got = string(outcome.Error.Kind)
	case outcome.Value.Is(value.Decimal, value.Regex):
		got = outcome.Value.Text
	}
	if got != want {
		l.Errorf("%s%v gave %s and the error %+v, want %s", name, args, got, outcome.Error, want)
	}
}

func (l library) parse(text string) value.Value {
	v, err := value.Parse([]byte(text))
	if err != nil {
		l.Fatal(err)
	}
	return v
}

func callback(arguments int, results ...value.Value) value.Value {
	v := value.OfCallback(arguments, results...)
	v.Text = "0"
	return v
}

func TestObjectsAreListedAndMadeAsUsersSeeThem(t *testing.T) {
	t.Parallel()
	l := startLibrary(t, "shop/Orders.java")

	for name, want := range (texts{
		"Order.builder":       "Order.Builder",
		"Order.Builder.count": "Order.Builder",
		"Order.Builder.build": "Order",
		"Order.parse":         "Order",
		"Tax.of":              "Tax",
	}) {
		if got := l.only(name).Makes; got != want {
			t.Errorf("%s makes %q", name, got)
		}
	}
	for _, name := range []string{"Order", "Order.Builder", "Tax", "Order.hashCode"} {
		if len(l.named(name)) > 0 {
			t.Errorf("%s is listed", name)
		}
	}
	if tax := l.only("Tax.of"); tax.Public || tax.Private || tax.File != "shop/base/Tax.java" {
		t.Errorf("a factory in another file is %+v", tax)
	}
	if !l.only("Orders.hidden").Private || !l.only("Note.compareTo").Public {
		t.Error("a method has the wrong visibility")
	}
	if other := l.only("Order.equals").Params[0].Type; other.Name != "Order" || !other.Sealed {
		t.Errorf("equals takes %+v", other)
	}

	builder := l.made("Order.Builder.count", value.OfInt(4)).WithField(value.On, l.made("Order.builder"))
	order := l.made("Order.Builder.build").WithField(value.On, builder)
	l.expect("4", "Orders.count", order)
	literals := l.observe("Orders.count", order).Outcomes[0].Literals
	if !slices.Equal(literals, []string{"Orders.Order.builder().count(4).build()"}) {
		t.Errorf("it is spelled %q", literals)
	}
	l.expect("2", "Orders.count", l.made("Order.parse", value.OfString("ab")))
	l.expect("6", "Orders.taxed", l.made("Tax.of", value.OfInt(3)))
	l.expect(`"a"`, "Orders.text", l.parse(`{"text": " a "}`))
	l.expect("1", "Orders.width", l.parse(`[1, 2]`))
	l.expect("mismatch", "Orders.width", l.parse(`[2, 1]`))
	l.expect("mismatch", "Orders.count", l.parse(`{"count": 1}`))
	l.expect("mismatch", "Orders.count", l.made("Tax.of", value.OfInt(3)))
	l.expect("mismatch", "Orders.count", value.Value{})

	l.checkRecords()
	l.checkInterfaces()
	l.checkEnums()
}

// members returns the roles and names of what is listed with a class, in alphabetical order.
func (l library) members(class string) []string {
	var members []string
	for _, c := range l.API().Filter(func(c *protocol.Callable) bool { return c.Class == class }) {
		members = append(members, string(c.Role)+" "+c.Name)
	}
	slices.Sort(members)
	return members
}

// use calls a method on an object that a call makes, and returns the last outcome.
func (l library) use(object value.Value, method string, args ...value.Value) protocol.Outcome {
	call := protocol.Call{Callable: l.only(method), Receiver: object, Args: args}
	outcomes := runInputs(l.T, l.Executor, protocol.Input{Calls: []protocol.Call{call}})[0].Outcomes
	return outcomes[len(outcomes)-1]
}

func (l library) checkRecords() {
	if got := l.members("Range"); !slices.Equal(got, []string{"constructor Range", "field high", "field low"}) {
		l.Errorf("a record has %q", got)
	}
}

func (l library) checkInterfaces() {
	if fee := l.only("Orders.net").Params[1].Type; fee.Kind != value.Object || fee.Name != "Fee" || !fee.Sealed {
		l.Errorf("an interface that a class implements is %+v", fee)
	}
	if got := l.members("Fee"); !slices.Equal(got, []string{"method on"}) || !l.only("Fee.on").Public {
		l.Errorf("an interface has %q", got)
	}
	ten := value.OfInt(10)
	flat := l.made("Flat", value.OfInt(3))
	l.expect("7", "Orders.net", ten, flat)
	l.expect("5", "Orders.net", ten, l.made("Share.HALF"))
	l.expect("9", "Orders.net", ten, callback(1, value.OfInt(1)))
	l.expect("mismatch", "Orders.net", ten, l.made("Tax.of", ten))
	if got := l.use(flat, "Fee.on", ten); got.Value.Number() != 3 {
		l.Errorf("an interface's method gave %+v", got)
	}
}

func (l library) checkEnums() {
	want := []string{"function back", "function first", "function sign", "function sum"}
	if got := l.members("Step"); !slices.Equal(got, want) {
		l.Errorf("an enum has %q", got)
	}
	if back := l.only("Step.back"); !back.Public || !back.Unbound || back.Makes != "" || l.only("Step.first").Unbound {
		l.Errorf("an abstract method of an enum is %+v", back)
	}
	down := value.OfString("down")
	l.expect("-1", "Step.sign", down)
	l.expect("-3", "Step.sum", down, l.parse(`[1, 2]`))
	l.expect("mismatch", "Step.back", l.parse(`null`))
	l.expectSource("Orders.Step.UP", "Step.back", down)
}

// expectSource checks how a call's result is spelled.
func (l library) expectSource(want, name string, args ...value.Value) {
	l.Helper()
	if got := l.observe(name, args...).Outcomes[0]; !slices.Equal(got.Results, []string{want}) {
		l.Errorf("%s%v gave %q and the error %+v, want %s", name, args, got.Results, got.Error, want)
	}
}

func (l library) checkReturnedFunctions() {
	for name, want := range (texts{
		"Flows.suffix": "suffix()",
		"adder().call": "adder().call()",
		"Left.task":    "Left.task()",
		"Right.named":  "Right.named()",
		"Flows.blank":  "Rule",
	}) {
		if got := l.only(name).Makes; got != want {
			l.Errorf("%s makes %q", name, got)
		}
	}
	call := l.only("suffix().call")
	if !call.Public || !call.HasResult || call.File != "shop/Flows.java" || call.Params[0].Type.Kind != value.String {
		l.Errorf("the call of a function is %+v", call)
	}
	adder := l.made("Flows.adder")
	addTwo := l.made("adder().call", value.OfInt(2)).WithField(value.On, adder)
	if got := l.use(addTwo, "adder().call().call", value.OfInt(3)); got.Value.Number() != 5 {
		l.Errorf("a curried function gave %+v", got)
	}
	if got := l.use(adder, "suffix().call", value.OfString("")); !got.FailedWith(protocol.TypeMismatch) {
		l.Errorf("another maker's function gave %+v", got)
	}
	if got := l.use(l.made("Left.task"), "Left.task().call"); !got.FailedWith(protocol.Raised) {
		l.Errorf("a function that throws gave %+v", got)
	}
	if got := l.use(l.made("Flows.blank"), "Rule.test", value.OfString(" ")); got.Value.String() != "true" {
		l.Errorf("a method that an interface inherits gave %+v", got)
	}
	if got := l.observe("Flows.byLength").Outcomes[0].Value; !got.Is(value.Opaque) {
		l.Errorf("a function that is not kept is %s", got)
	}
	if got := l.observe("Flows.tasks").Outcomes[0].Value.Items[0]; got.Name != "function" {
		l.Errorf("a lambda is %#v", got)
	}
	l.expect(`["bb", "a"]`, "Flows.descending", l.parse(`["a", "bb"]`), l.made("Flows.byLength"))
}

func (l library) checkPlatformValues() {
	for _, row := range []struct{ function, argument, want string }{
		{"zones", `["Asia/Tokyo", "UTC", "+02:00"]`, `["Asia/Tokyo", "UTC", "+02:00"]`},
		{"oldZone", `"Asia/Tokyo"`, `"Asia/Tokyo"`},
		{"oldZone", `"Nowhere"`, "mismatch"},
		{"nextMonth", `"2024-12"`, `"2025-01"`},
		{"nextMonth", `"2024-13"`, "mismatch"},
		{"currency", `"EUR"`, `"EUR"`},
		{"currency", `"euro"`, "mismatch"},
		{"charset", `"utf-8"`, `"UTF-8"`},
		{"charset", `"none"`, "mismatch"},
		{"locale", `"de-CH"`, `"de-CH"`},
		{"locale", `"de_CH"`, "mismatch"},
	} {
		l.expect(row.want, "Flows."+row.function, l.parse(row.argument))
	}
	l.expect(`"UTC"`, "Flows.utc")
	l.expect("mismatch", "Flows.locale", value.Value{})
	l.expectSource(`java.util.Currency.getInstance("EUR")`, "Flows.currency", value.OfString("EUR"))
	l.expectSource("java.time.DayOfWeek.MONDAY", "Flows.nextDay", value.OfString("sunday"))
	l.expectSource("RoundingMode.HALF_UP", "Flows.rounding", value.OfString("HalfUp"))
	march := l.observe("Flows.month", value.OfString("March")).Outcomes[0].Value
	if !march.Is(value.Enum) || march.Items[0].Number() != 3 {
		l.Errorf("March is %#v", march)
	}
	emoji := value.OfInt('😀')
	emoji.Kind = value.Char
	l.expect("mismatch", "Flows.code", emoji)
}

func TestCallbacksStreamsAndExactValues(t *testing.T) {
	t.Parallel()
	l := startLibrary(t, "shop/Flows.java")

	source := l.only("Flows.fetch").Params[0].Type
	if !source.CanFail || source.Returns.Kind != value.Int || l.only("Source.get").Public {
		t.Errorf("the project's own interface is %+v", source)
	}
	if order := l.only("Flows.descending").Params[1].Type; order.Item(1).Kind != value.String || order.CanFail {
		t.Errorf("a comparator is %+v", order)
	}
	l.expect(`["b", "a"]`, "Flows.descending", l.parse(`["a", "b"]`), callback(2, value.OfInt(-1)))
	l.expect("-1", "Flows.fetch", callback(0, value.Value{Kind: value.Failure}))
	l.expect("mismatch", "Flows.fetch", callback(0, value.OfString("caught")))
	l.expect("mismatch", "Flows.fetch", value.Value{})
	l.expect("100", "Flows.sum", callback(1, value.OfInt(2)))

	l.expect("3", "Flows.later", l.parse(`[1, 2]`))
	e := l.observe("Flows.closed").Outcomes[0].Error
	if e == nil || e.Kind != protocol.Raised || e.Type != "Closed" || !slices.Equal(e.Also, []string{"IOException"}) {
		t.Errorf("a future failed with %+v", e)
	}
	effects := l.observe("Flows.copy", value.OfString(" 4"), value.Value{Kind: value.Writer}).Effects
	if len(effects) != 1 || string(effects[0].Data) != "5" {
		t.Errorf("it wrote %q", effects)
	}

	l.expect("2", "Flows.count", l.parse(`["http://a.invalid/", "http://b.invalid/"]`))
	l.expect("1", "Flows.size", l.parse(`{"a": 1}`))
	l.expect("0.1", "Flows.approximate", value.Value{Kind: value.Decimal, Text: "0.10"})
	l.expect("mismatch", "Flows.approximate", value.Value{Kind: value.Decimal, Text: "0.1000000000000000001"})
	l.expect("0.25", "Flows.exact", value.Value{Kind: value.Decimal, Text: "1/4"})
	l.expect("mismatch", "Flows.exact", value.Value{Kind: value.Decimal, Text: "1/3"})
	l.expect("mismatch", "Flows.day", value.OfString("2024-01-01T10:00:00Z"))
	l.expect("mismatch", "Flows.file", value.OfString("a//b"))
	l.expect("(?ms)a(?i)b", "Flows.pattern", value.OfString("(?m)a(?i)b"))

	l.checkReturnedFunctions()
	l.checkPlatformValues()
}
