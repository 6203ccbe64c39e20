// Package option lets a message name the option that would settle it, and
// leaves the spelling to the caller: a field in Go, a flag on a command line.
package option

import (
	"fmt"
	"slices"
	"strings"
)

// Name is an option, by the name of its Go field.
type Name string

// Speller words an option. With a nil Speller, an option goes by its Name.
type Speller func(Name) string

// Text is a message that may name options.
type Text struct {
	format string
	args   []any
}

// Textf is like [fmt.Sprintf], but remembers which arguments are a Name, a Text or an error.
func Textf(format string, args ...any) Text { return Text{format, args} }

// String names the options by their Go fields.
func (t Text) String() string { return t.Spell(nil) }

// Spell returns the message with each option worded by spell.
func (t Text) Spell(spell Speller) string {
	args := slices.Clone(t.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Name:
			if spell != nil {
				args[i] = spell(arg)
			}
		case Text:
			args[i] = arg.Spell(spell)
		case error:
			args[i] = Spell(arg, spell)
		}
	}
	return fmt.Sprintf(strings.ReplaceAll(t.format, "%w", "%v"), args...)
}

// Options returns the options that the message names, in order.
func (t Text) Options() (names []Name) {
	t.Spell(func(name Name) string {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		return ""
	})
	return names
}

// Error is a fault that other options would settle. [Text.Options] says which.
type Error struct{ Text }

// Errorf returns an [*Error] that wraps each argument that is an error.
func Errorf(format string, args ...any) error { return &Error{Textf(format, args...)} }

func (e *Error) Error() string { return e.String() }

// Unwrap returns the errors among the arguments.
func (e *Error) Unwrap() (causes []error) {
	for _, arg := range e.args {
		if cause, ok := arg.(error); ok {
			causes = append(causes, cause)
		}
	}
	return causes
}

// Spell returns the message of err, with the options of every [*Error] that it
// wraps worded by spell.
func Spell(err error, spell Speller) string {
	var causes []error
	switch err := err.(type) { //nolint:errorlint // this walks the tree of causes
	case *Error:
		return err.Spell(spell)
	case interface{ Unwrap() []error }:
		causes = err.Unwrap()
	case interface{ Unwrap() error }:
		causes = []error{err.Unwrap()}
	}
	message := err.Error()
	for _, cause := range causes {
		if cause != nil {
			message = strings.Replace(message, cause.Error(), Spell(cause, spell), 1)
		}
	}
	return message
}

// Within returns an [*Error] unless an option's value lies from least to most.
func Within[T int | float64](name Name, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return Errorf("%s is %v, but must be %v to %v", name, value, least, most)
}
