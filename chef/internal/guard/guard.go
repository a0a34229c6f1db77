// Package guard turns a panic in a user's function into an error.
package guard

import "fmt"

// Recover, when deferred, stores a panic in *err. A panic with an error stays
// visible to errors.Is.
func Recover(err *error) {
	switch v := recover().(type) {
	case nil:
	case error:
		*err = fmt.Errorf("panic: %w", v)
	default:
		*err = fmt.Errorf("panic: %v", v)
	}
}

// Call returns f's error or panic.
func Call(f func() error) (err error) {
	defer Recover(&err)
	return f()
}

// Value returns f's result, or its panic as an error.
func Value[T any](f func() (T, error)) (_ T, err error) {
	defer Recover(&err)
	return f()
}
