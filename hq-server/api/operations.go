package api

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
)

// Kind names an operation. It is also the operation's path under /v1/.
type Kind string

// Path is where an operation of this kind is posted.
func (k Kind) Path() string { return "/v1/" + string(k) }

// A Route ties an operation's kind to its request and result types, so that HQ
// and a client cannot disagree about them.
type Route[Request, Result any] struct{ Kind Kind }

// A declaration is all that is known of a kind of operation without running it.
type declaration struct {
	traits  Traits
	request reflect.Type
	result  reflect.Type
	match   func(verdict, lost string) Match
}

var declarations = map[Kind]declaration{}

// operation declares a kind of operation. HQ and the desk keep no lists of kinds:
// they ask for the [Traits] given here, and for the methods of the two types.
func operation[Request any, Result Refillable[Result]](kind Kind, traits Traits) Route[Request, Result] {
	declarations[kind] = declaration{
		traits:  traits,
		request: reflect.TypeFor[Request](),
		result:  reflect.TypeFor[Result](),
		match:   matchVerdicts[Result],
	}
	return Route[Request, Result]{kind}
}

// Kinds lists every kind of operation that has a route, in alphabetical order.
func Kinds() []Kind { return slices.Sorted(maps.Keys(declarations)) }

// KindsWhere lists the kinds whose traits pass a test, in alphabetical order.
func KindsWhere(wanted func(Traits) bool) []Kind {
	return slices.DeleteFunc(Kinds(), func(kind Kind) bool { return !wanted(kind.Traits()) })
}

// KindsWithResult lists the kinds whose result is a T, or implements it.
func KindsWithResult[T any]() []Kind {
	return slices.DeleteFunc(Kinds(), func(kind Kind) bool {
		return !declarations[kind].result.AssignableTo(reflect.TypeFor[T]())
	})
}

// Traits returns the kind's declared traits. They are zero for a kind without a route, such as that of
// HQ's own sweeps.
func (k Kind) Traits() Traits { return declarations[k].traits }

// RequestAs reads a stored request, if requests of its kind are a T or implement it.
func RequestAs[T any](kind Kind, body string) (T, bool) {
	return readAs[T](declarations[kind].request, body)
}

// ResultAs reads an accepted verdict, if results of its kind are a T or implement it.
func ResultAs[T any](kind Kind, verdict string) (T, bool) {
	return readAs[T](declarations[kind].result, verdict)
}

func readAs[T any](declared reflect.Type, text string) (T, bool) {
	if declared == nil || !declared.AssignableTo(reflect.TypeFor[T]()) {
		var none T
		return none, false
	}
	value := reflect.New(declared)
	// Punchcard wrote the text itself. An operation that has no verdict yet gives the zero result.
	_ = json.Unmarshal([]byte(text), value.Interface())
	return reflect.TypeAssert[T](value.Elem())
}
