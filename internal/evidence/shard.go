package evidence

// Shard marks a report as one part of a run that was split across machines.
// The run's skills are dealt out in turn, and a part has one entry of "skills"
// for each that it was dealt, in order.
type Shard struct {
	Command string `json:"command"`
	// Index runs from 1 to Count.
	Index int `json:"index"`
	Count int `json:"count"`
	// Total counts the skills of the whole run, and Run is a digest of their paths.
	Total int    `json:"total"`
	Run   string `json:"run"`
	// Exit is the exit code of this part.
	Exit int `json:"exit"`
}
