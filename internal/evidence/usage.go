package evidence

// Usage is what calls to a model consumed. The four counts do not overlap.
type Usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_tokens,omitempty"`
	CacheWrite int64 `json:"cache_write_tokens,omitempty"`
	// Cost is in US dollars.
	Cost float64 `json:"cost_usd"`
	// Unpriced says that Cost leaves out tokens whose price is not known.
	Unpriced bool `json:"unpriced,omitempty"`
}

// Tokens is the sum of all counts.
func (u Usage) Tokens() int64 { return u.Input + u.Output + u.CacheRead + u.CacheWrite }

// Add counts another call.
func (u *Usage) Add(other Usage) {
	u.Input += other.Input
	u.Output += other.Output
	u.CacheRead += other.CacheRead
	u.CacheWrite += other.CacheWrite
	u.Cost += other.Cost
	u.Unpriced = u.Unpriced || other.Unpriced
}
