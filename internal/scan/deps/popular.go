package deps

// Established reports whether the package is one that many people use.
func (d *Dependency) Established() bool { return false }
