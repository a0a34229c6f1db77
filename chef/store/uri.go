package store

// URI is an address of the form context://namespace/path.
type URI struct {
	_         struct{}
	Namespace string
	Path      string
}

// String returns the address as text.
func (u URI) String() string { return "context://" + u.Namespace + "/" + u.Path }
